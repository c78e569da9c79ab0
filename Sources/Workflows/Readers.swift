import Keys
import Octets
import Platform
import View

/// Starts the user's own programs on a view: a pager, an editor, an opener or a mail reader.
struct Readers {
    /// What another mayfly, started by one of them, needs in order to use the same folders.
    private let inheritance: [String: String]

    init(_ account: Account) { inheritance = account.locations.home.map { ["MAYFLY_HOME": $0] } ?? [:] }

    /// Returns its status.
    /// - Parameters:
    ///   - command: as the user wrote it, for messages.
    ///   - meanwhile: called several times a second while it runs.
    func run(
        _ command: String, arguments: [String], in view: View, variables: [String: String] = [:], input: File? = nil,
        meanwhile: () throws -> Void = {}
    ) throws -> Int32 {
        let variables = variables.merging(inheritance) { $1 }
        let status = try view.run(arguments, variables: variables, input: input, meanwhile: meanwhile)
        guard status != 126, status != 127 else {
            throw Failure(.programMissing, "cannot run '\(command)'", hint: "install it, or name another program")
        }
        return status
    }
}
