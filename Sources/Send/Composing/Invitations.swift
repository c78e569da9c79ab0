import Mail
import Mailstore
import Model
import Octets
import Platform
import Read
import WorkerProtocol

extension Writer {
    /// Writes to the organizer, with the answer as a calendar that their program takes in (RFC 6047).
    public func composeAnswer(_ answer: InvitationAnswer, toInvitationIn reading: Reading) throws -> Composition {
        let mail = reading.mail
        guard let invitation = try mail.answeredPart().flatMap(Unwrapper.invitation(in:)),
            let organizer = Address.normalized(invitation.organizer)
        else {
            throw Failure(.badInput, "it holds no invitation with an organizer to answer", hint: "reply in words")
        }
        var reply = try composeReply(to: reading, quoting: false)
        reply.set("To", to: organizer)
        reply.set("Cc", to: "")
        reply.setSubject("\(answer.status): \(invitation.summary.safeLine)")
        reply.text = "\(answer.status).\n" + reply.text
        guard let author = reply.author?.address else {
            throw Failure(.notSetUp, "you have no address to answer from", hint: "run 'mayfly setup account ADDRESS'")
        }
        let own = [author] + (try ownAddresses())
        let invited = own.first { address in invitation.attendees.contains { $0.lowercased() == address.lowercased() } }
        let calendar =
            "BEGIN:VCALENDAR\r\nVERSION:2.0\r\nPRODID:-//mayfly//EN\r\nMETHOD:REPLY\r\n\(invitation.zones)BEGIN:VEVENT\r\n\(invitation.identity)"
            + "DTSTAMP:\(Clock.format(Clock.now, "%Y%m%dT%H%M%SZ", utc: true))\r\n"
            + "ATTENDEE;PARTSTAT=\(answer.status.uppercased()):\r\n mailto:\(invited ?? author)\r\nEND:VEVENT\r\nEND:VCALENDAR\r\n"
        var file = OutgoingAttachment(name: "reply.ics", contents: Blob(calendar.bytes))
        (file.mediaType, file.charset) = ("text/calendar", "utf-8")
        reply.attachments = [file]
        // The file and the subject repeat the invitation's words, so they go only where those may.
        reply.quotation?.isForward = true
        reply.quotation?.subject = invitation.summary.safeLine
        return reply
    }
}
