internal import FoundationEssentials
import Octets
import Platform

/// A report for scripts. Every key is always there, with null where there is no value.
enum JSON: Encodable {
    case null
    case bool(Bool)
    case number(Int)
    case string(String)
    case array([JSON])
    case object([String: JSON])

    init(_ fields: [String: any JSONValue]) { self = .object(fields.mapValues(\.json)) }

    func encode(to encoder: any Encoder) throws {
        var container = encoder.singleValueContainer()
        switch self {
        case .null: try container.encodeNil()
        case .bool(let value): try container.encode(value)
        case .number(let value): try container.encode(value)
        case .string(let value): try container.encode(value)
        case .array(let values): try container.encode(values)
        case .object(let fields): try container.encode(fields)
        }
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
    static func print(json value: some JSONValue) throws {
        let encoder = JSONEncoder()
        encoder.outputFormatting = [.sortedKeys, .withoutEscapingSlashes]
        let text = Bytes(try encoder.encode(value.json)).text
        try File.standardOutput.write(escapingControls(in: text) + "\n")
    }

    /// JSON lets C1 and direction controls stand raw, and a terminal obeys them. They can only be inside strings.
    private static func escapingControls(in json: String) -> String {
        var escaped = ""
        for scalar in json.unicodeScalars {
            if scalar.isUnsafeToShow {
                escaped += scalar.utf16.map { "\\u" + $0.bigEndianBytes.hex }.joined()
            } else {
                escaped.unicodeScalars.append(scalar)
            }
        }
        return escaped
    }
}
