import Keys
import Maildir
import Mailstore
import Octets
import Platform
import View

extension UserProfile {
    /// What a recipe needs to know of this machine.
    public var recipeValues: RecipeValues {
        // Delivery agents clear the environment, so folders that it chose are named in the command.
        let unusualHome = Environment.home == Environment.accountHome ? [] : ["HOME"]
        let variables =
            locations.home == nil ? unusualHome + ["XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"] : []
        let assignments = variables.compactMap { name in Environment[name].map { "\(name)=\($0.shellQuoted)" } }
        let prefix = assignments.isEmpty ? [] : ["/usr/bin/env"] + assignments
        let binary = Files.resolved(ThisProcess.executable)
        let options = locations.home.map { ["--home", $0.shellQuoted] } ?? []
        return RecipeValues(
            command: (prefix + [binary.shellQuoted] + options).joined(separator: " "), binary: binary,
            maildir: maildir.path, home: Environment.home, views: ViewRoot.configured.path,
            searchPath: Environment["PATH"] ?? "/usr/bin:/bin")
    }
}
