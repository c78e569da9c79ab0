import Octets

/// A report for scripts. Every key is always there, with null where there is no value.
enum JSON {
    case null
    case bool(Bool)
    case number(Int)
    case string(String)
    case array([JSON])
    case object([String: JSON])

    init(_ fields: [String: any JSONValue]) { self = .object(fields.mapValues(\.json)) }

    /// The JSON text, on one line, with its keys in order.
    var text: String {
        switch self {
        case .null: return "null"
        case .bool(let value): return String(value)
        case .number(let value): return String(value)
        case .string(let value): return Self.quoted(value)
        case .array(let values): return "[" + values.map(\.text).joined(separator: ",") + "]"
        case .object(let fields):
            let pairs = fields.sorted { $0.key < $1.key }.map { Self.quoted($0.key) + ":" + $0.value.text }
            return "{" + pairs.joined(separator: ",") + "}"
        }
    }

    /// JSON would let C1 and direction controls stand raw, and a terminal obeys them.
    private static func quoted(_ text: String) -> String {
        var quoted = "\""
        for scalar in text.unicodeScalars {
            switch scalar {
            case "\"": quoted += "\\\""
            case "\\": quoted += "\\\\"
            case "\n": quoted += "\\n"
            case "\r": quoted += "\\r"
            case "\t": quoted += "\\t"
            case _ where scalar.isUnsafeToShow: quoted += scalar.utf16.map { "\\u" + $0.bigEndianBytes.hex }.joined()
            default: quoted.unicodeScalars.append(scalar)
            }
        }
        return quoted + "\""
    }
}

protocol JSONValue {
    var json: JSON { get }
}

extension JSON: JSONValue { var json: JSON { self } }
extension Bool: JSONValue { var json: JSON { .bool(self) } }
extension Int: JSONValue { var json: JSON { .number(self) } }
extension String: JSONValue { var json: JSON { .string(self) } }
extension Array: JSONValue where Element: JSONValue { var json: JSON { .array(map(\.json)) } }
extension Optional: JSONValue where Wrapped: JSONValue { var json: JSON { self?.json ?? .null } }

extension Output {
    static func print(json value: some JSONValue) throws { try print(value.json.text) }

    /// An array, without ever holding all of it.
    static func print(jsonItems items: some Sequence<JSON>) throws {
        try stream { output in
            try output.write("[")
            for (number, item) in items.enumerated() { try output.write((number == 0 ? "" : ",") + item.text) }
            try output.write("]\n")
        }
    }
}
