// Compiled as one module with the sources that it tests; see `run`.

/// The targets for what fits on a line: a query, and the fields that a reply is made from.
extension Target {
    static let querySeed: Bytes = #"(from:a or not "b ""c") and date:2024-02..3d is:unread folder:"x y" thread:1f"#
        .bytes
    static let fieldSeed: Bytes = "Re[2]: [l] AW: <a@b> (c <d>),\n <e\n f@g> <mailto:h%40i?j>".bytes

    static func readQuery(_ input: Bytes) throws {
        let calendar = QueryCalendar(today: "2026-03-31-2", now: 1_774_950_000) { year, month, day in
            Seconds(((year - 1970) * 372 + month * 31 + day) * 86_400)
        }
        _ = try QueryParser.parse(input.text, calendar: calendar)
    }

    static func readReplyFields(_ input: Bytes) {
        _ = MailLink.first(in: input)
        precondition(Subjects.reply(to: input.text).utf8.starts(with: "Re:".utf8))
        let field = MessageIDList.field("References", MessageIDList.read(input[...]))
        precondition(
            field.isEmpty || HeaderBlock(field + "To: a@b\n\n".bytes).fields.map(\.name) == ["references", "to"])
    }
}
