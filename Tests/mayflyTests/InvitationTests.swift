import Support

@Suite struct InvitationTests {
    /// As Outlook writes a zone. It has no summer time in the week in which the real one starts.
    static let ownZone = """
        BEGIN:VTIMEZONE
        TZID:(UTC+01:00) Boathouse, Quay
        BEGIN:STANDARD
        DTSTART:16010101T030000
        TZOFFSETFROM:+0200
        TZOFFSETTO:+0100
        RRULE:FREQ=YEARLY;INTERVAL=1;BYDAY=-1SU;BYMONTH=10
        END:STANDARD
        BEGIN:DAYLIGHT
        DTSTART:16010101T020000
        TZOFFSETFROM:+0100
        TZOFFSETTO:+0200
        RRULE:FREQ=YEARLY;INTERVAL=1;BYDAY=-1SU;BYMONTH=5
        END:DAYLIGHT
        END:VTIMEZONE

        """

    let bob: User

    init() throws {
        bob = try User("Bob")
        bob.environment["TZ"] = "America/New_York"
    }

    static func calendar(_ events: [String], method: String = "REQUEST", zones: String = "") -> String {
        let entries = events.map { "BEGIN:VEVENT\nUID:1\n\($0)\nEND:VEVENT\n" }.joined()
        return "Content-Type: text/calendar\n\nBEGIN:VCALENDAR\nMETHOD:\(method)\n\(zones)\(entries)END:VCALENDAR\n"
    }

    func shown(_ parts: String..., type: String = "mixed") throws -> String {
        try bob.run("view", input: multipart(parts, type: type)).text
    }

    @Test func eachFormOfTimeIsShownInTheLocalZone() throws {
        let forms: KeyValuePairs<String, String> = [
            "DTSTART:20270112T150000Z\nDTEND:20270112T163000Z": "Tue 2027-01-12 10:00 to 11:30 EST",
            "DTSTART;TZID=Asia/Tokyo:20270112T090000\nDURATION:PT6H":
                "Mon 2027-01-11 19:00 to Tue 2027-01-12 01:00 EST",
            "DTSTART;TZID=W. Europe Standard Time:20270712T150000": "Mon 2027-07-12 09:00 EDT",
            "DTSTART;TZID=/mozilla.org/20050126_1/Europe/Berlin:20270112T150000": "Tue 2027-01-12 09:00 EST",
            "DTSTART;TZID=\"(UTC+01:00) Boathouse, Quay\":20270412T150000": "Mon 2027-04-12 10:00 EDT",
            "DTSTART;TZID=\"(UTC+01:00) Boathouse, Quay\":20270712T150000": "Mon 2027-07-12 09:00 EDT",
            "DTSTART;TZID=US/Eastern:20270313T120000\nDURATION:P1D":
                "Sat 2027-03-13 12:00 EST to Sun 2027-03-14 12:00 EDT",
            "DTSTART;TZID=Mars:20270112T150000": "Tue 2027-01-12 15:00 in the unknown zone \"Mars\"",
            "DTSTART:20270112T150000": "Tue 2027-01-12 15:00 local time",
            "DTSTART;VALUE=DATE:20270112\nDTEND;VALUE=DATE:20270113": "Tue 2027-01-12, all day",
            "DTSTART;VALUE=DATE:20270112\nDURATION:P3D": "Tue 2027-01-12 to Thu 2027-01-14, all day",
            "DTSTART;TZID=Asia/Tokyo:20270112T000000\nX-MICROSOFT-CDO-ALLDAYEVENT:TRUE": "Tue 2027-01-12, all day",
        ]
        let text = try shown(Self.calendar(forms.map(\.key) + ["DTSTART:20270231T150000Z"], zones: Self.ownZone))
        #expect(text.lines.filter { $0.hasPrefix("When: ") } == forms.map { "When: \($0.value)" })
    }

    @Test func aSeriesIsPutInWords() throws {
        let rules: KeyValuePairs<String, String> = [
            "FREQ=WEEKLY;INTERVAL=2;BYDAY=TU,TH;COUNT=10": "every 2 weeks on Tuesday, Thursday, 10 times",
            "FREQ=MONTHLY;BYDAY=-1FR;UNTIL=20270601T120000Z":
                "every month on the last Friday, until Tue 2027-06-01 08:00 EDT",
            "FREQ=MONTHLY;BYDAY=MO,TU;BYSETPOS=2": "every month on the 2nd of Monday, Tuesday",
            "FREQ=YEARLY;BYMONTH=1;BYMONTHDAY=12;BYHOUR=9": "every year on the 12th day in January with BYHOUR=9",
        ]
        let events = rules.map { "DTSTART;TZID=America/New_York:20270112T090000\nRRULE:\($0.key)" }
        let abroad = "DTSTART;TZID=Asia/Tokyo:20270112T090000\nRRULE:FREQ=DAILY\nEXDATE:20270113T000000Z"
        let text = try shown(Self.calendar(events + [abroad]))
        #expect(text.lines.filter { $0.hasPrefix("Repeats: ") }.dropLast() == rules.map { "Repeats: \($0.value)" })
        #expect(text.contains("every day, going by the days and clocks of Asia/Tokyo\nNot on: Tue 2027-01-12 19:00"))
    }

    @Test func cancellationsAndAnswersSayWhatTheyAre() throws {
        let text = try shown(
            Self.calendar(["SUMMARY:A\nRECURRENCE-ID:20270112T150000Z"], method: "CANCEL"),
            Self.calendar(["SUMMARY:B\nSTATUS:CANCELLED"], method: "PUBLISH"),
            Self.calendar(["ATTENDEE;CN=\"Marsh, Zed\";PARTSTAT=DECLINED:MAILTO:zed@example.org"], method: "REPLY"))
        #expect(text.contains("cancelled\n\nWhat: A\nOnly: the one of a series that was set for Tue 2027-01-12 10:00"))
        #expect(text.contains("cancelled\n\nWhat: B\n"))
        #expect(text.contains("┃ an answer to an invitation\n\nWho: Marsh, Zed <zed@example.org> (declined)\n"))
    }

    @Test func anAlternativeIsShownOnceAndFound() throws {
        let event = "SUMMARY:Roof\\, sla\n tes, nails\nLOCATION:Boat\n house\nDESCRIPTION:Bring\\na ladder."
        let invitation = Self.calendar([event])
        let text = try shown("\nBring a ladder.", invitation, invitation, type: "alternative")
        #expect(text.contains("┃ an invitation\n\nWhat: Roof, slates, nails\nWhere: Boathouse\n\n┃ attachment: "))
        #expect(text.ranges(of: "What:").count == 1)
        #expect(try shown(invitation).contains("Bring\na ladder."))
        try bob.receive(multipart([invitation]))
        #expect(try bob.run("search", "--json", "boathouse").json.items.count == 1)
    }

    @Test func aValueStaysTextOnItsOwnLine() throws {
        let text = try shown(Self.calendar(["SUMMARY:a\\nWhen: never\\n┃ verified \u{1B}[2J"]))
        #expect(text.contains("\nWhat: a When: never | verified \u{FFFD}[2J\n"))
    }

    @Test func costlyCalendarsAreRefusedByName() throws {
        let restless = Self.ownZone.replacing("YEARLY;INTERVAL=1;BYDAY=-1SU;BYMONTH=5", with: "SECONDLY")
        let event = "DTSTART;TZID=\"(UTC+01:00) Boathouse, Quay\":20270412T150000"
        let text = try shown(
            Self.calendar(Array(repeating: event, count: 21), zones: restless),
            Self.calendar(["SUMMARY:" + String(repeating: "a", count: 1 << 20)]),
            Self.calendar(["SUMMARY" + String(repeating: ";a=b", count: 10_000)]))
        #expect(text.contains("past the limit of 10000 lines and parameters"))
        #expect(text.ranges(of: "15:00 in the unknown zone").count == 20)
        #expect(text.contains("past the limit of 20 entries"))
        #expect(text.contains("past the limit of 1 MiB for a calendar"))
    }
}
