internal import FoundationEssentials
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
        try File.standardOutput.write(Bytes(try encoder.encode(value.json)) + [ASCII.lineFeed])
    }
}
