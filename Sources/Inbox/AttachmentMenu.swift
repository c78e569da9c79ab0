import Octets
import Platform
import Workflows

/// The attachments of a message, to open or save.
final class AttachmentMenu {
    private let desk: Desk
    private let reading: Reading
    private let attachments: [Rendering.Attachment]
    private var cursor = Cursor()

    init(_ desk: Desk, _ reading: Reading, _ attachments: [Rendering.Attachment]) {
        self.desk = desk
        self.reading = reading
        self.attachments = attachments
    }

    func run() throws {
        guard !attachments.isEmpty else { return desk.tell("it has no attachments") }
        try desk.showing { [unowned self] in
            draw(message: $0)
        } during: {
            while true {
                let key = try desk.key()
                if cursor.move(by: key, count: attachments.count, page: desk.screen.bodyHeight) { continue }
                switch key {
                case .character("q"), .cancel: return
                case .enter: try desk.attempt { try open(attachments[cursor.index]) }
                case .character("s"): try desk.attempt { try save(attachments[cursor.index]) }
                default: continue
                }
            }
        }
    }

    private func open(_ attachment: Rendering.Attachment) throws {
        let status = try desk.suspended { try reading.open(attachment) }
        if status != 0 { desk.tell("the program for it ended with status \(status); see the 'opener' setting") }
    }

    private func save(_ attachment: Rendering.Attachment) throws {
        guard let typed = try desk.ask("Save as: ", preset: attachment.name), !typed.isEmpty else { return }
        let named = Environment.expand(typed)
        let path = Files.isFolder(named) ? "\(named)/\(attachment.name)" : named
        guard !Files.exists(path) else { return desk.tell("\(path) exists already") }
        guard try desk.agrees("Save it outside the view, as plaintext that nothing wipes?") else { return }
        try reading.save(attachment, to: path)
        desk.tell("saved \(path)")
    }

    private func draw(message: String) {
        let width = desk.screen.width
        let body = attachments.indices.dropFirst(cursor.top).prefix(desk.screen.bodyHeight).map { index in
            let text = " \(attachments[index].mediaType.safeLine.fitted(to: 26))  \(attachments[index].name)"
            return Row(text.fitted(to: width), index == cursor.index ? .bar : .plain)
        }
        desk.screen.draw(
            hints: "q:Back  Enter:Open  s:Save", body: body, status: attachments.count.counting("attachment"),
            message: message)
    }
}
