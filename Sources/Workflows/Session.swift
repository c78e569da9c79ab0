import Keys
import Model
import Settings

public final class Session {
    public let account: Account
    public let vault: Vault

    public init(_ account: Account, _ vault: Vault) {
        self.account = account
        self.vault = vault
    }

    var settings: Settings { account.settings }
    var person: any Person { account.person }
    var addressBook: AddressBook { vault.addressBook }

    func isOwn(_ contact: Contact) -> Bool { addressBook.isOwn(contact) }
}
