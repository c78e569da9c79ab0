import Model
import Support

@Suite struct FolderNameTests {
    @Test(arguments: [
        ("Entw&APw-rfe", "Entwürfe"), ("&U,BTFw-/&ZeVnLIqe-", "台北/日本語"), ("R&-D", "R&D"), ("&2D3c5w-", "📧"),
    ])
    func aNameIsSpelledAsIMAPDoes(spelled: String, name: String) {
        #expect(ModifiedUTF7.encode(name) == spelled)
        #expect(FolderName(below: spelled) == FolderName(below: name))
    }

    @Test(arguments: ["R&D", "Tom & Jerry", "&", "&AEE-", "&ABs-", "&2D0-", "é&-"])
    func whatIsNotSpelledSoStandsForItself(name: String) { #expect(FolderName(below: name).text == name) }
}
