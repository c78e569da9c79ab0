import CTLS
import Octets
import WorkerProtocol

/// A line of "PRIORITY PORT HOST" for each record. Any failure gives none.
func lookUp(_ name: String, _ record: NetworkRequest.Record) -> [String] {
    var answer = Bytes(zeros: 1 << 16)
    let size = res_query(name, Int32(ns_c_in.rawValue), Int32(record.rawValue), &answer, Int32(answer.count))
    return answer.withUnsafeBufferPointer { answer in
        var message = ns_msg()
        guard size > 0, size <= answer.count, ns_initparse(answer.baseAddress, size, &message) == 0 else { return [] }
        var lines: [String] = []
        var found = ns_rr()
        let hostOffset = record == .srv ? 6 : 2
        for index in 0..<Int32(32) where ns_parserr(&message, ns_s_an, index, &found) == 0 {
            var host = [CChar](repeating: 0, count: Int(NS_MAXDNAME))
            guard found.type == record.rawValue, found.rdlength > hostOffset, let data = found.rdata,
                dn_expand(message._msg, message._eom, data + hostOffset, &host, Int32(host.count)) > 0
            else { continue }
            let number = { (offset: Int) in Int(data[offset]) << 8 | Int(data[offset + 1]) }
            lines.append(
                "\(number(0)) \(record == .srv ? number(4) : 25) \(host.prefix { $0 != 0 }.map(UInt8.init(bitPattern:)).text)"
            )
        }
        return lines
    }
}
