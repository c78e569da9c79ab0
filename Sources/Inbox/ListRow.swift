import Maildir
import Model
import Octets
import Platform
import Read
import Search

extension Row {
    /// A row of the inbox. The status has a column of its own, to the left of all that a sender chooses.
    init(_ line: MessageList.Line, width: Int, isSelected: Bool) {
        guard let summary = line.summary else {
            self.init()
            return
        }
        let metadata = summary.metadata
        let marks = [
            line.isTagged ? "+" : " ", line.isUnread ? "N" : line.entry.mark ?? " ", metadata.burns ? "*" : " ",
            line.entry.hasFlag(Entry.flaggedFlag) ? "!" : " ",
        ]
        let start = "\(marks.joined()) \(Self.date(metadata.date, isWide: width >= 120))  "
        let status = summary.listedStatus.fitted(to: max(9, summary.listedStatus.count))
        let isWide = width >= 160
        let name =
            line.isOwn ? "To \(isWide ? metadata.to : summary.shortTo)" : isWide ? metadata.from : metadata.shortFrom
        let sender = " \(name.fitted(to: (isWide ? 44 : max(width / 4 - 2, 8)) + 9 - status.count))  "
        let tags = String(line.tags.map { " +\($0)" }.joined().prefix(width / 5))
        let folder = tags + (line.folder.map { " \($0.text.safeLine.suffix(max(width / 8, 4)))" } ?? "")
        let branch = line.count > 1 ? "(\(line.count)) " : line.branch
        let room = width - [start, status, sender, branch, folder].map(\.cellWidth).reduce(0, +)

        let look = Look(isBold: line.isUnread, isReversed: isSelected)
        var (statusLook, ours) = (look, look)
        if !isSelected {
            statusLook.foreground = Rendering.style(metadata.status).color ?? -1
            ours.foreground = Rendering.Line.Style.remark.color ?? -1
        }
        let subject = summary.markedSubject.fitted(to: room)
        self.init(spans: [
            (start, look), (status, statusLook), (sender, look), (branch, ours), (subject, look), (folder, ours),
        ])
    }

    private static func date(_ time: Seconds, isWide: Bool) -> String {
        if isWide { return Clock.minute(time).fitted(to: 16) }
        let isThisYear = Clock.format(time, "%Y") == Clock.format(Clock.now, "%Y")
        return Clock.format(time, isThisYear ? "%b %d" : "%b'%y").fitted(to: 6)
    }
}
