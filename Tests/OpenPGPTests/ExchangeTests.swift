import Model
import Support
import WorkerProtocol

@testable import OpenPGP

/// The test plays a worker that has been taken over.
@Suite struct ExchangeTests {
    let ours: Channel
    let theirs: Channel

    init() throws {
        let sockets = try File.socketPair()
        ours = Channel(sockets.0)
        theirs = Channel(sockets.1)
    }

    /// Runs an exchange with a worker whose replies are there already.
    func run(_ exchange: Exchange, replies: [GnuPGReply]) throws {
        for reply in replies { try theirs.send(reply.wireBytes) }
        try theirs.send(Bytes())
        try exchange.begin(on: ours)
        let _: Done = try exchange.finish(on: ours).answer
    }

    @Test(arguments: [
        GnuPGRequest.importKeys, .importSecretKey, .list(fingerprint: "a"), .listSecretKeys,
        .export(fingerprint: "a", isMinimal: true), .exportSecretKey(fingerprint: "a"), .makeKey(userID: "å"),
        .addUserID("a", fingerprint: "b"), .putFirst(address: "a", fingerprint: "b"), .addSubkey(fingerprint: "a"),
        .revoke(subkey: nil, fingerprint: "a", isSuperseded: false),
        .revoke(subkey: "", fingerprint: "a", isSuperseded: true), .unprotect(fingerprint: "a"),
        .signAndEncrypt(to: [.init(fingerprint: "a", isHidden: true)], signer: "b"), .decrypt, .verify,
        .verifyDetached(signature: [1, 2]),
    ])
    func aRequestArrivesAsItWasSent(request: GnuPGRequest) throws {
        #expect(try GnuPGRequest(wireBytes: request.wireBytes[...]) == request)
    }

    @Test func outputIsTakenUpToItsLimitAndNoFurther() throws {
        let output = Buffer()
        let exchange = Exchange(request: .decrypt, seconds: 60, output: output, outputLimit: 3)
        #expect(throws: Exchange.Overflow.self) {
            try run(exchange, replies: [.output([1, 2]), .output([3]), .output([4]), .done([])])
        }
        #expect(output.bytes == [1, 2, 3])
    }

    @Test func aWorkerThatNeverPausesIsStillOverdue() throws {
        #expect(throws: Channel.Fault.overdue) {
            try run(Exchange(request: .decrypt, seconds: -1), replies: [.needsInput, .done([])])
        }
    }

    @Test func ciphertextOfHalfAMailIsRefused() throws {
        let mail = Blob(Bytes(zeros: 20)).source(chunkSize: 10)
        let exchange = Exchange(request: .signAndEncrypt(to: [], signer: ""), seconds: 60, input: mail)
        #expect(throws: MalformedWire.self) { try run(exchange, replies: [.needsInput, .done([])]) }
    }

    @Test func anAnswerOfAnotherKindIsRefused() throws {
        #expect(throws: MalformedWire.self) {
            try run(Exchange(request: .importKeys, seconds: 60), replies: [.done(Fingerprints([]).wireBytes[...])])
        }
    }

    @Test(arguments: [
        (GnuPGRequest.decrypt, true), (.importKeys, true), (.importSecretKey, false), (.listSecretKeys, false),
    ])
    func aBreakdownIsPutDownOnlyToForeignData(request: GnuPGRequest, liesInInput: Bool) {
        let exchange = Exchange(request: request, seconds: 60)
        for error: any Error in [Channel.Fault.closed, Channel.Fault.overdue, MalformedWire(), Exchange.Overflow()] {
            let failure = exchange.explanation(of: error, action: "work") as? Failure
            #expect(failure?.liesInInput == liesInInput, "\(error)")
        }
    }

    @Test(arguments: Refusal.Reason.allCases)
    func onlyAMessageHasAFault(reason: Refusal.Reason) {
        let error = Exchange(request: .importKeys, seconds: 60).explanation(of: Refusal(reason), action: "work")
        #expect(error is Failure)
    }
}
