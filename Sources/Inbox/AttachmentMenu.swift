import Octets
import Platform
import Read

/// The attachments of a message, to open or save.
struct AttachmentMenu {
    private let ui: TerminalUI
    private let reading: Reading
    private let attachments: [Rendering.Attachment]
    init(_ ui: TerminalUI, _ reading: Reading, _ attachments: [Rendering.Attachment]) {
        self.ui = ui
        self.reading = reading
        self.attachments = attachments
    }

    func run() throws {
        guard !attachments.isEmpty else { return ui.tell("it has no attachments") }
        let menu = Menu(ui, title: attachments.count.counting("attachment"), hints: "q:Back  Enter:Open  s:Save") {
            _ in
            attachments.map { Row(" \($0.mediaType.safeLine.fitted(to: 26))  \($0.name)") }
        }
        try menu.run { key, row in
            switch key {
            case .enter: try ui.runOpener { try reading.open(attachments[row]) }
            case .character("s"): try save(attachments[row])
            default: return .unknown
            }
            return .handled
        }
    }

    private func save(_ attachment: Rendering.Attachment) throws {
        guard let typed = try ui.ask("Save as: ", preset: attachment.name, completer: TerminalUI.paths), !typed.isEmpty
        else { return }
        let named = Environment.expand(typed)
        let path = Files.isFolder(named) ? "\(named)/\(attachment.name)" : named
        guard !Files.exists(path) else { return ui.tell("\(path) exists already") }
        guard try ui.agrees("Save it outside the view, as plaintext that nothing wipes?") else { return }
        try reading.save(attachment, to: path)
        ui.tell("saved \(path)")
    }
}
