import Support

@Suite struct MachineTests {
    let alice: User
    let bob: User

    init() throws { (alice, bob) = try User.pair(ticketed: true) }

    func copyOfBob() throws -> User {
        let copy = try User("Bob", .none)
        try copy.shell("cp -a \"$1\"/.local .", bob.home).checked()
        return copy
    }

    @Test func aCopiedHomeLosesNoLetter() throws {
        let copy = try copyOfBob()
        let letter = try alice.letter(to: bob)
        for machine in [bob, copy] { #expect(try machine.status(of: contents(machine.receive(letter))) == "verified") }
        for machine in [bob, copy] {
            let path = try alice.receive(machine.letter(to: alice))
            #expect(try alice.status(of: contents(path)) == "verified")
        }
        #expect(try copy.run("seal", input: copy.draft(to: alice)).errors.contains("mayfly machine moved"))
        #expect(try copy.attempt("doctor").text.contains("mayfly machine copied"))
    }

    @Test(arguments: [("moved", true), ("copied", false)]) func thePersonSaysWhichItIs(word: String, usesTickets: Bool)
        throws
    {
        let copy = try copyOfBob()
        #expect(try copy.run("status", "--json").json.tickets.bool == false)
        try copy.run("machine", word)
        let sealing = try copy.attempt("seal", "--require-ticket", input: copy.draft(to: alice))
        #expect((sealing.status == 0) == usesTickets)
        #expect(!sealing.errors.contains("another machine"))
    }

    /// With unencrypted swap, and a stand-in for systemd that sets the limit or fails.
    func withSwap(_ command: String, limits: Bool) throws -> Outcome {
        let script = """
            printf 'Filename Type\\n/dev/plain partition 1 0 -2\\n' >swaps
            echo 'echo "$@" >asked; \(limits ? "echo 0 >/sys/fs/cgroup/memory.swap.max" : "false")' >bin/busctl
            sed -i '1i #!/bin/sh' bin/busctl; chmod +x bin/busctl
            unset MAYFLY_ALLOW_SWAP
            unshare -rm sh -c 'mount --bind swaps /proc/swaps && mount -t tmpfs none /sys/fs/cgroup && mayfly \(command)'
            """
        return try bob.shell(script, input: ordinary())
    }

    @Test func mailIsShownOnlyWhereItCannotReachUnencryptedSwap() throws {
        #expect(try withSwap("deliver", limits: false).status == 0)
        let refused = try withSwap("list", limits: false)
        #expect(refused.status == 73)
        #expect(refused.text.isEmpty)
        #expect(try withSwap("status", limits: false).status == 0)
        #expect(try withSwap("list", limits: true).checked().text.contains("Your order"))
        #expect(try contents("\(bob.home)/asked").text.contains("MemorySwapMax t 0"))
        try bob.configure("allow-swap = yes\n")
        #expect(try withSwap("list", limits: false).status == 0)
    }
}
