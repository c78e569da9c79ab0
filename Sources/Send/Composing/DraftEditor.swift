import Mail
import Mailstore
import Octets
import Platform
import Read
import View

/// Runs the user's editor on a composition, in a view.
struct DraftEditor {
    private static let draftName = "draft.eml"
    /// After a hang-up the editor is saving what it can, and a second signal would stop that.
    private static let graceMilliseconds = 2000
    private let editor: String
    private let readers: Readers
    private let ui: any UserInterface

    init(_ profile: UserProfile) {
        editor = profile.editor
        readers = Readers(profile)
        ui = profile.ui
    }

    /// Returns false if the editor failed.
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
        let path = try view.write(before, to: Self.draftName)
        let others = SavedFiles(in: view)
        // The editor's own copies of the draft have its name in theirs.
        let isDraft = { (path: String) in Files.name(of: path).contains(Self.draftName) || paths.contains(path) }
        // Followed as it is saved, so that the text outlives a view that `mayfly lock` wipes.
        var saved = before.bytes
        var deadline = Int.max
        func follow() throws {
            saved = (try? Files.read(path, limit: 1 << 30)).flatMap { $0.contains(0) ? nil : $0 } ?? saved
            if ThisProcess.isAskedToEnd { deadline = min(deadline, Clock.uptimeMilliseconds + Self.graceMilliseconds) }
            if Clock.uptimeMilliseconds >= deadline { throw Failure.cutOff }
        }
        let ending = Result {
            var reader = try readers.prepare(
                ReaderEnvironment.arguments(running: editor, on: path, isEditing: true), in: view)
            reader.input = File.standardInput.isTerminal ? nil : Terminal()?.file
            return try ui.lendingTerminal { try readers.run(reader, named: editor, meanwhile: follow) }
        }
        if view.isOpen {
            let unsaved = (try? ending.get()) == 0 && !ThisProcess.isAskedToEnd ? nil : rescue(in: view)
            saved = try unsaved ?? Files.read(path, limit: 1 << 30)
        }
        isChanged = isChanged || saved != before.bytes
        let parsing = Result { try composition.read(edited: saved, attachmentPaths: paths) }
        readers.tell(of: others, except: isDraft)
        let status = try ending.get()
        if ThisProcess.isAskedToEnd { throw Failure.cutOff }

        try parsing.get()
        try view.close()
        return status == 0
    }

    /// What vim, nano or emacs has left of text that was not saved, if it was killed.
    private func rescue(in view: View) -> Bytes? {
        let draft = "\(view.path)/\(Self.draftName)"
        let savedAt = FileInfo(draft)?.modifiedNanoseconds ?? 0
        let left = ["\(draft).save", "\(view.path)/#\(Self.draftName)#", ReaderEnvironment.lastBufferOfVim(in: view)]
        let newer = left.filter { FileInfo($0)?.modifiedNanoseconds ?? -1 >= savedAt }
        return newer.lazy.compactMap { try? Files.read($0, limit: 1 << 30) }.first { !$0.isBlank }
    }
}

extension Failure {
    public static let cutOff: Failure = Failure(
        .tryAgain, "stopped by a signal; nothing was sent", hint: "run it again")
}
