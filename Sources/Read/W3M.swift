import Mail
import Octets
import Platform
import View

/// HTML as text, laid out by w3m. Dumping a file fetches nothing that the page refers to.
enum W3M {
    /// The widest page that w3m makes.
    private static let widest = 1024
    /// Each costs a process, and may use up its time.
    private static let maximumPages = 20
    private static let seconds = 5

    /// A converter for one mail. Without w3m, or when it gives up, the words are still shown.
    /// - Parameter width: nil for lines that are not wrapped.
    static func converter(width: Int?, view: @escaping () throws -> View) -> Layout.HTMLConverter {
        var pages = 0
        return { html in
            pages += 1
            guard Subprocess.locate("w3m") != nil else { return .unavailable }
            guard pages <= maximumPages else { return .pastLimit("\(maximumPages) pages or \(seconds) seconds") }
            let view = try view()
            let home = try view.makeFolder(".w3m")
            let page = try view.write(html, to: ".w3m/page-\(try Bytes.random(4).hex).html")
            let options = [
                "-dump", "-T", "text/html", "-I", "UTF-8", "-O", "UTF-8", "-no-cookie", "-no-graph", "-cols",
                "\(width ?? widest)",
            ]
            let settings = ["follow_locale=0", "meta_refresh=0", "frame=0", "auto_image=0", "display_link_number=1"]
                .flatMap { ["-o", $0] }
            guard
                let text = try Subprocess.convert(
                    page, by: ["w3m"] + options + settings, scratch: home, seconds: seconds)
            else {
                pages = maximumPages
                return .pastLimit("\(seconds) seconds")
            }
            // Centring on so wide a page leaves long runs of spaces.
            return .laidOut(width != nil ? text.text : text.text.lines.map(squeezed).joined(separator: "\n"))
        }
    }

    private static func squeezed(_ line: String) -> String {
        var run = 0
        return line.utf8.filter {
            run = $0 == ASCII.space ? run + 1 : 0
            return run <= 8
        }.text
    }
}
