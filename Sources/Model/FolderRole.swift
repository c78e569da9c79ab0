/// What a folder is for, going by the names that servers and mailers give it.
public enum FolderRole: String, CaseIterable, Sendable {
    case drafts = "Drafts"
    case sent = "Sent"
    case archive = "Archive"
    case junk = "Junk"
    case trash = "Trash"

    public init?(of folder: FolderName) {
        let steps = folder.steps.map { $0.lowercased() }
        guard let last = steps.last, let role = Self.allCases.first(where: { $0.names.contains(last) }) else {
            return nil
        }
        self = role
    }

    private var names: [String] {
        switch self {
        case .drafts:
            [
                "drafts", "draft", "entwürfe", "brouillons", "borradores", "bozze", "concepten", "rascunhos",
                "черновики", "下書き", "草稿箱",
            ]
        case .sent:
            [
                "sent", "sent items", "sent mail", "sent messages", "sent-mail", "gesendet", "gesendete elemente",
                "gesendete objekte", "envoyés", "éléments envoyés", "enviados", "elementos enviados", "itens enviados",
                "posta inviata", "verzonden items", "отправленные", "送信済みアイテム", "已发送",
            ]
        case .archive: ["archive", "archives", "archiv", "archivo", "archivio", "archief", "arquivo", "архив"]
        case .junk:
            [
                "junk", "spam", "junk e-mail", "junk email", "bulk", "junk-e-mail", "spamverdacht",
                "courrier indésirable", "correo no deseado", "posta indesiderata", "ongewenste e-mail",
                "lixo eletrônico", "спам", "迷惑メール", "垃圾邮件",
            ]
        case .trash:
            [
                "trash", "deleted items", "deleted messages", "deleted", "bin", "papierkorb", "gelöschte elemente",
                "corbeille", "éléments supprimés", "papelera", "elementos eliminados", "cestino", "posta eliminata",
                "prullenbak", "verwijderde items", "lixeira", "itens excluídos", "корзина", "удаленные", "ゴミ箱",
                "削除済みアイテム", "已删除",
            ]
        }
    }
}
