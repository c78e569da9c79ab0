import Octets

/// Finds the ways in which an rcfile loses mail, or stores it in the clear, when mayfly fails.
enum ProcmailRecipes {
    static func faults(in rcfile: String) -> [String] {
        let lines = rcfile.lines.map { $0.prefix { $0 != "#" }.trimmed }.filter { !$0.isEmpty }
        let flags = { (line: String) in line.hasPrefix(":0") ? line.dropFirst(2).prefix { $0 != ":" } : nil }
        let assignments = lines.map { $0.filter { !$0.isWhitespace && $0 != "\"" } }
        var faults: [String] = []
        for index in lines.indices {
            let words = lines[index].lowercased().dropFirst().words
            guard lines[index].hasPrefix("|"), words.contains(where: { $0.contains("mayfly") }),
                words.contains("filter") || words.contains("deliver")
            else { continue }
            if lines[..<index].reversed().lazy.compactMap(flags).first?.lowercased().contains("w") != true {
                faults.append("the recipe lacks the w flag, so mail is lost when mayfly fails")
            }
            if words.contains("filter"),
                lines[(index + 1)...].lazy.compactMap(flags).first?.lowercased().contains("a") == false
            {
                faults.append("the recipe after the filter lacks the a flag, so it stores plaintext when mayfly fails")
            }
            let stop = assignments[index...].firstIndex(of: "HOST")
            if stop.map({ assignments[..<$0].contains("EXITCODE=75") }) != true {
                faults.append(
                    "EXITCODE=75 and HOST do not follow the recipe, so a failure stores plaintext or drops the mail")
            }
            if assignments.contains(where: { $0.hasPrefix("LOGFILE=") }),
                !assignments.contains(where: ["LOGABSTRACT=no", "LOGABSTRACT=off"].contains)
            {
                faults.append("without LOGABSTRACT=no, the log file records each Subject")
            }
        }
        return faults.distinct
    }
}
