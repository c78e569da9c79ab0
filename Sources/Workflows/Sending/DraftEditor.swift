import Mail
import Octets
import Platform
import View

/// Runs the user's editor on a composition, in a view.
struct DraftEditor {
    private let editor: String
    private let readers: Readers

    init(_ account: Account) {
        editor = account.chosenEditor ?? "vi"
        readers = Readers(account)
    }

    /// False if the editor failed.
    func edit(_ composition: inout Composition, isChanged: inout Bool) throws -> Bool {
        let view = try View()
        try view.makeFolder("attachments")
        var names = AttachmentNames()
        let paths = try composition.attachments.map { attachment in
            var part = Part(text: [])
            part.fileName = attachment.name
            return try view.write(attachment.contents.source(), to: "attachments/\(names.name(for: part))")
        }
        let before = composition.editable(attachmentPaths: paths)
        let path = try view.write(before, to: "draft.eml")
        let input = File.standardInput.isTerminal ? nil : Terminal()?.file
        // Followed as it is saved, so that the text outlives a view that `mayfly lock` wipes.
        var saved = before.bytes
        func follow() { saved = (try? Files.read(path, limit: 1 << 30)).flatMap { $0.contains(0) ? nil : $0 } ?? saved }
        let ending = Result {
            let arguments = ReaderEnvironment.arguments(running: editor, on: path)
            return try readers.run(editor, arguments: arguments, in: view, input: input, meanwhile: follow)
        }
        if view.isOpen { saved = try Files.read(path, limit: 1 << 30) }
        isChanged = saved != before.bytes
        let parsing = Result { try composition.read(edited: saved, attachmentPaths: paths) }
        let status = try ending.get()

        try parsing.get()
        try view.close()
        return status == 0
    }
}
