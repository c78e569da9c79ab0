import Model
import Policy
import Support

@Suite struct QueryTests {
    /// Every month has 30 days, and a second is a day.
    let calendar = QueryCalendar(today: "2026-03-10-2", now: 0) { year, month, day in
        (year * 12 + month - 1) * 30 + day - 1
    }

    func parse(_ text: String) throws(QueryFault) -> Query { try QueryParser.parse(text, calendar: calendar) }

    func spelled(_ query: Query) -> String {
        func day(_ time: Int) -> String {
            abs(time / 2) > 1 << 40 ? "" : "\(time / 360)-\(time % 360 / 30 + 1)-\(time % 30 + 1)"
        }
        return switch query {
        case .all(let queries): "all[\(queries.map(spelled).joined(separator: " "))]"
        case .any(let queries): "any[\(queries.map(spelled).joined(separator: " "))]"
        case .not(let query): "!" + spelled(query)
        case .term(.words(let words)): (words.field.map { "\($0)=" } ?? "") + "'\(words.text)'"
        case .term(.date(let range)): "\(day(range.lowerBound))<\(day(range.upperBound))"
        case .term(.folder(let name)): "/" + name.text
        case .term(.account(let name)): "@" + name
        case .term(.thread(let thread)): thread.text
        case .term(.flag(let flag)): String(flag)
        case .term(.status(let status)): status.rawValue
        case .term(.tag(let name)): "+" + name
        case .term(.saved(let name)): "?" + name
        case .term(.sender), .term(.textSigned): ""
        }
    }

    @Test(arguments: [
        ("", "all[]"), ("*", "all[]"), ("a b", "all['a' 'b']"), ("a OR b and c", "any['a' all['b' 'c']]"),
        ("(a or b) c", "all[any['a' 'b'] 'c']"), ("a not b", "all['a' !'b']"), ("+a -b", "all['a' !'b']"),
        ("e-mail - x", "all['e-mail' '-' 'x']"), ("\"a  or\" \"say \"\"x\"\"\"", "all['a  or' 'say \"x\"']"),
        ("“a b”\u{A0}c", "all['a b' 'c']"), ("From:a@b to:\"A B\"", "all[to='A B' from='a@b']"),
        ("subject:(a or b) c", "all[any[subject='a' subject='b'] 'c']"), ("subject:or", "subject='or'"),
        ("subject:to:x", "subject='to:x'"), ("lant*", "'lant'"), ("attachment:*", "attachment=''"),
        ("https://a/b", "'https://a/b'"), ("id:a@b", "messageID='<a@b>'"), ("is:unread tag:flagged", "all[!S F]"),
        ("status:no-key", "no-key"), ("folder:a folder:.b x", "all['x' any[/a /b]]"), ("folder:\"\"", "/INBOX"),
        ("from:a x from:b", "all['x' any[from='a' from='b']]"), ("id:a mid:b", "any[messageID='<a>' messageID='<b>']"),
        ("attachment:*.pdf", "attachment='.pdf'"), ("folder:a and folder:b", "all[/a /b]"),
        ("thread:ffffffffffffff01", "ffffffffffffff01"),
        ("date:2024..2025", "2024-1-1<2026-1-1"), ("date:2025-02", "2025-2-1<2025-3-1"),
        ("date:..2025-02-03", "<2025-2-4"),
        ("date:yesterday..", "2026-3-9<"), ("date:2w..today", "2026-2-26<2026-3-11"),
        ("date:3_months..!", "2025-12-10<2025-12-11"), ("date:monday..", "2026-3-9<"),
        ("date:tue", "2026-3-3<2026-3-4"),
        ("date:dec..", "2025-12-1<"), ("date:Feb", "2026-2-1<2026-3-1"), ("date:5th_dec_2024", "2024-12-5<2024-12-6"),
        ("date:\"last week\"", "2026-3-1<2026-3-8"), ("date:this_month", "2026-3-1<2026-4-1"),
        ("date:last_year", "2025-1-1<2026-1-1"),
        ("date:two_days_ago", "2026-3-8<2026-3-9"), ("date:2M", "2026-1-10<2026-1-11"),
        ("date:2/5..6.2.26", "2026-2-5<2026-2-7"),
        ("tag:todo query:mine", "all[+todo ?mine]"),
    ])
    func aQueryMeansWhatItDoesToNotmuch(text: String, meaning: String) throws {
        #expect(spelled(try parse(text)) == meaning)
    }

    @Test(arguments: [
        ("a (b", 2), ("a b)", 3), ("a and", 5), ("or a", 0), ("a \"b", 2), ("()", 1), ("not", 3), ("a from: b", 2),
        ("date:2025-13", 5), ("date:2025-02-31", 5), ("date:2025..2024", 5), ("date:soon", 5), ("is:unred", 3),
        ("status:good", 7), ("a NEAR b", 2), ("mimetype:text/plain", 0), ("thread:1", 7), ("a xor b", 2),
        ("subject:/a.*b/", 8), ("date:99999999999999999999d", 5),
        (String(repeating: "(", count: 500), 32), (String(repeating: "a ", count: 2000), 2000),
    ])
    func aMistakeIsFoundWhereItIs(text: String, offset: Int) {
        #expect(#expect(throws: QueryFault.self) { try parse(text) }?.offset == offset)
    }

    @Test(arguments: [
        ("2h", 28800, 32400), ("90m", 32400, 32460), ("5pm", 61200, 61260), ("yesterday_noon", -43200, -43140),
        ("0:30", 1800, 1860),
    ])
    func aTimeCountsFromNowOrFromMidnight(text: String, from: Int, to: Int) throws {
        let halfPastTen = QueryCalendar(today: "2026-03-10-2", now: 37815) { _, _, day in (day - 10) * 86400 }
        #expect(try QueryParser.parse("date:\(text)", calendar: halfPastTen) == .term(.date(from..<to)))
    }

    @Test(arguments: [
        (["f(x)", "new pressure", "5\""], "all['f(x)' 'new pressure' '5\"']"), (["or"], "'or'"), (["*"], "all[]"),
        (["leas*"], "'leas'"), (["-x"], "'-x'"),
        (["a b", "from:c"], "all['a b' from='c']"), (["(a", "or", "b)", "c"], "all[any['a' 'b'] 'c']"),
        (["a -b"], "all['a' !'b']"),
        (["from:a b"], "all['b' from='a']"), (["date:last week"], "2026-3-1<2026-3-8"),
    ])
    func argumentsAreAQueryAndPlainOnesStandForThemselves(arguments: [String], meaning: String) throws {
        #expect(spelled(try parse(QueryParser.text(of: arguments))) == meaning)
    }

    @Test func anyTextIsAQueryOrAMistakeInsideIt() {
        let pieces =
            "( ) \" “ - + * : .. ! @ 2025 -01 7d é dec last _ pm 99999 / . y from: date: is: and or not a".words + [
                " ", " ", " ",
            ]
        var random = Seeded(1)
        for _ in 0..<(isLongRun ? 200_000 : 3000) {
            let text = (0..<random.below(12)).map { _ in pieces[random.below(pieces.count)] }.joined()
            do { _ = try parse(text) } catch { #expect(error.offset <= text.utf8.count) }
        }
    }

    @Test func whatIsUnknownLeavesAQueryOpenOnlyIfItMatters() throws {
        let test: (Query.Term) -> Bool? = { if case .flag(let flag) = $0 { flag == "F" } else { nil } }
        #expect(try parse("a or is:flagged").holds(test) == true)
        #expect(try parse("a is:read").holds(test) == false)
        #expect(try parse("not a is:flagged").holds(test) == nil)
    }

    @Test func aWordMayLookLikeAPrefix() {
        #expect(["from:bob", "Subject:x", "form:bob"].map(QueryPrefix.resembling) == [.from, .subject, .from])
        #expect(["from", "http://a", "10:30", "re:x", "from: bob"].compactMap(QueryPrefix.resembling) == [])
    }
}
