import Support
import Synchronization
import WorkerProtocol

@testable import Mail

@Suite struct ParserClientTests {
    /// Real workers, whose requests can be made to fail by their number.
    final class Saboteur: Sendable {
        let starts = Atomic(0)
        private let requests = Atomic(0)
        private let faults: [Int: Channel.Fault]

        init(_ faults: [Int: Channel.Fault] = [:]) { self.faults = faults }

        var parser: Parser {
            Parser { [self] in
                starts.add(1, ordering: .relaxed)
                return Link(real: try WorkerLink(), owner: self)
            }
        }

        var started: Int { starts.load(ordering: .relaxed) }

        private final class Link: ParserLink {
            let real: WorkerLink
            let owner: Saboteur

            init(real: WorkerLink, owner: Saboteur) {
                self.real = real
                self.owner = owner
            }

            func exchange(_ request: Bytes) throws -> Bytes {
                if let fault = owner.faults[owner.requests.add(1, ordering: .relaxed).oldValue] { throw fault }
                return try real.exchange(request)
            }
        }
    }

    @Test func oneWorkerIsStartedWhenNeededAndKept() throws {
        let saboteur = Saboteur()
        let parser = saboteur.parser
        #expect(saboteur.started == 0)
        try parser.start()
        for _ in 0..<3 { _ = try parser.ask(Requests.decodedText, []) }
        #expect(saboteur.started == 1)
    }

    @Test(
        arguments: [
            ([0: .closed], 0, 2), ([0: .closed, 1: .closed], 1, 3), ([0: .overdue], 1, 2), ([0: .tooLarge], 1, 2),
        ]
            as [([Int: Channel.Fault], Int, Int)])
    func onlyADeathIsTriedAgainAndTheNextRequestIsServed(faults: [Int: Channel.Fault], failures: Int, starts: Int)
        throws
    {
        let saboteur = Saboteur(faults)
        let parser = saboteur.parser
        let (first, fault) = Parser.noticingFault { Result { try parser.ask(Requests.decodedText, "a".bytes) } }
        #expect(first.failure?.kind == (failures == 0 ? nil : .pastLimit))
        #expect(try parser.ask(Requests.decodedText, "b".bytes) == "b")
        #expect(fault == (failures == 0 ? nil : .failed))
        #expect(saboteur.started == starts)
    }

    @Test func aWorkerThatHasLiedIsNotAskedAgain() throws {
        let saboteur = Saboteur()
        let parser = saboteur.parser
        #expect(throws: Failure.self) { try parser.ask(Requests.decodedText, []) { _ in false } }
        _ = try parser.ask(Requests.decodedText, [])
        #expect(saboteur.started == 2)
    }

    @Test func aFailureToStartIsKeptAndThrown() {
        let parser = Parser { throw HelperProgram.parser.unusable("is missing") }
        #expect(Result { try parser.ask(Requests.decodedText, []) }.failure?.kind == .programMissing)
        #expect(parser.startFailure?.kind == .programMissing)

        #expect(throws: Failure.self) { try parser.start() }
    }

    @Test func aFaultReachesEveryCallerThatAsksAndNoLaterOne() {
        let parser = Saboteur([0: .overdue]).parser
        let outer = Parser.noticingFault {
            _ = try? parser.ask(Requests.decodedText, [])
            return Parser.noticingFault { try? parser.ask(Requests.decodedText, []) }.fault
        }
        #expect(outer.value == nil)
        #expect(outer.fault == .failed)
    }
}
