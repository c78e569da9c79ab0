import Octets
import ParserProtocol

/// One worker, which one thread uses at a time. It ends with this object.
protocol ParserLink: AnyObject, Sendable {
    /// Throws `Channel.Fault.closed` if the worker has died.
    func exchange(_ request: Bytes) throws -> Bytes
}

extension ParserLink {
    func answer<Answer: Wire>(to request: Bytes) throws -> Answer { try Answer(wireBytes: try exchange(request)[...]) }
}
