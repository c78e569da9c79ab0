import Keys
import Mailstore
import Model
import Octets
import Platform
import Search

extension Option {
    fileprivate static let dump = Option("import", .one("FILE"), "add the tags that 'notmuch dump' printed")
}

let tagCommand = Command(
    name: "tag", operands: "[+TAG|-TAG]... [--] [QUERY]...", summary: "add or remove tags; alone, list them",
    options: [.dump], example: "tag +todo -later -- from:shop is:unread", manner: .tagging, inReader: .runsOutside
) { call in
    if let path = call.arguments[.dump] { return try importTags(from: path, call) }
    guard call.operands.isEmpty else { return try changeTags(call) }
    try Output.requireNoDisk()
    try Output.print(try call.vault().tags.all().messages.keys.sorted())
}

private func changeTags(_ call: Invocation) throws {
    let words = call.operands.prefix { $0 != "--" && ($0.hasPrefix("+") || $0.hasPrefix("-")) }
    let query = Array(call.operands.dropFirst(words.count).drop { $0 == "--" })
    guard !words.isEmpty, !query.isEmpty else {
        throw call.arguments.misuse("'tag' needs +TAG or -TAG, and then a query; '*' is all mail")
    }
    let change = try TagChange(words.map(\.systemBytes.text))
    let (profile, vault) = (try call.profile(), try call.vault())
    var summaries: [Summary] = []
    var skipped: [Failure] = []
    if query.allSatisfy({ $0.utf8.count == 8 && Bytes(hex: $0) != nil }),
        let named = try? profile.locator.entries(query)
    {
        summaries = try named.map { try Summary($0, try MailFile($0).examined(with: vault)) }
    } else {
        var selection = try call.selection(query: query)
        selection.tellsGaps = true
        skipped = try Finder(profile, vault).find(selection) { summaries += $0 }
    }
    try change.apply(to: summaries, in: vault)
    call.console.tell("\(summaries.count.counting("message")) matched")
    try call.requireNone(skipped: skipped)
}

private func importTags(from path: String, _ call: Invocation) throws {
    guard call.operands.isEmpty else { throw call.arguments.misuse("--import takes no tags and no query") }
    let file = try MailFile(path == "-" ? .standardInput : try File(reading: path), path: path == "-" ? nil : path)
    let tags = try Tags(notmuchDump: try file.bytes.read())
    try call.vault().tags.change(adding: tags)
    let count = Set(tags.messages.values.joined()).count
    try Output.print("added \(tags.messages.count.counting("tag")) to \(count.counting("message"))")
}
