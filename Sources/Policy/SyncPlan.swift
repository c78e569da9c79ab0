import Model

/// What brings one message here and at its provider into agreement. The provider's copy is the truth, except where
/// the user has changed ours. Folders go by numbers.
public struct SyncPlan: Sendable {
    /// One UID of the message, in one folder of the provider.
    public struct Place: Equatable, Sendable {
        public let id: Int
        public let folder: Int
        /// `flags` is nil once the provider has it there no more.
        public var flags: MailFlags?
        /// What both sides last had. Nil until a file here stands for it.
        public var agreed: MailFlags?
        public var transfer: Transfer?

        public init(id: Int, folder: Int, flags: MailFlags?, agreed: MailFlags?, transfer: Transfer? = nil) {
            (self.id, self.folder, self.flags, self.agreed, self.transfer) = (id, folder, flags, agreed, transfer)
        }
    }

    /// A move or a copy that has been asked of the provider, and whose result has not been seen yet.
    public struct Transfer: Equatable, Sendable {
        public let target: Int
        public let isCopy: Bool
        /// `isAnswered` is false if the connection was cut first.
        public let isAnswered: Bool

        public init(target: Int, isCopy: Bool, isAnswered: Bool) {
            (self.target, self.isCopy, self.isAnswered) = (target, isCopy, isAnswered)
        }
    }

    public struct Situation: Sendable {
        public var places: [Place] = []
        /// The flags of its file in each folder here that has one.
        public var files: [Int: MailFlags] = [:]
        /// Whether the user has deleted a file of it. One that is merely missing is fetched again.
        public var isDeletionOrdered = false
        /// The folders that have been listed whole, and whose new mail has all been looked at.
        public var examined: Set<Int> = []
        /// Whether all have. Only then is it known that the provider lacks a message.
        public var isAllExamined = false
        /// Gmail's archive, which holds only the mail that has no label.
        public var remainder: Int?
        /// Trash and Junk.
        public var discards: Set<Int> = []

        public init() {}
    }

    public enum Step: Equatable, Sendable {
        // These steps change the record.
        case agree(place: Int, MailFlags)
        case forget(place: Int)
        case endTransfer(place: Int)
        case reportRefusal(place: Int)
        case fetchAgain
        // These steps change the maildir.
        case link(from: Int, to: Int, MailFlags)
        case moveFile(from: Int, to: Int)
        case setFlags(folder: Int, MailFlags)
        /// Another folder has the message.
        case unlink(folder: Int)
        /// Out of sight, from where it can be brought back.
        case retire(folder: Int)
        // These steps change the provider.
        case store(place: Int, MailFlags)
        case transfer(place: Int, to: Int, isCopy: Bool)
        /// Another folder has the message.
        case remove(place: Int)
        case destroy(place: Int)
    }

    /// The steps are carried out in order. After one fails, the others must not be taken.
    public private(set) var steps: [Step] = []
    /// Whether more is to be done once more folders have been examined.
    public private(set) var isWaiting = false
    private var state: Situation

    public init(_ situation: Situation) {
        state = situation
        guard concludeTransfers(), mirrorNewPlaces(), dropDepartedPlaces() else { return }
        mergeFlags()
        carryLocalChanges()
    }

    private var live: [Place] { state.places.filter { $0.flags != nil } }
    private var departed: [Place] { state.places.filter { $0.flags == nil } }

    /// The folders that have a file of it here, and no place at the provider.
    private var unplaced: [Int] {
        state.files.keys.filter { folder in !state.places.contains { $0.folder == folder } }.sorted()
    }

    /// No original is removed before its copy is seen, and nothing is asked again before the target was looked into.
    /// Like the next two, it returns whether planning can go on.
    private mutating func concludeTransfers() -> Bool {
        var isSettled = true
        for place in state.places {
            guard let transfer = place.transfer else { continue }
            let copies = live.filter { $0.folder == transfer.target }
            guard !copies.isEmpty || state.examined.isSuperset(of: [place.folder, transfer.target]) else {
                isWaiting = true
                isSettled = false
                continue
            }
            for copy in copies where copy.agreed == nil { agree(copy, place.agreed ?? []) }
            if !copies.isEmpty, !transfer.isCopy {
                steps.append(place.flags == nil ? .forget(place: place.id) : .remove(place: place.id))
                state.places.removeAll { $0.id == place.id }
                isSettled = isSettled && place.flags == nil
                continue
            }
            if copies.isEmpty, place.flags != nil, transfer.isAnswered {
                steps.append(.reportRefusal(place: place.id))
                if state.files[transfer.target] != nil { takeBack(from: transfer.target, to: place.folder) }
            }
            steps.append(.endTransfer(place: place.id))
        }
        return isSettled
    }

    private mutating func takeBack(from target: Int, to folder: Int) {
        state.files[folder] == nil
            ? moveFile(from: target, to: folder) : removeFile(in: target, by: .unlink(folder: target))
    }

    /// A move by the phone, a renamed folder and a new UIDVALIDITY all show as one place that has come and one that has
    /// gone.
    private mutating func mirrorNewPlaces() -> Bool {
        for place in live where place.agreed == nil {
            let flags = place.flags ?? []
            if let local = state.files[place.folder] {
                let earlier =
                    departed.first { $0.folder == place.folder } ?? departed.first { state.files[$0.folder] == nil }
                // With nothing to go by, a flag that either side has is kept.
                agree(place, earlier?.agreed ?? local.intersection(flags), succeeding: earlier)
            } else if let earlier = departed.first(where: { gone in
                state.files[gone.folder] != nil && !live.contains { $0.folder == gone.folder }
            }) {
                moveFile(from: earlier.folder, to: place.folder)
                agree(place, earlier.agreed ?? [], succeeding: earlier)
            } else if let source = state.files.keys.min() {
                guard mirror(place, whoseFileIsIn: source) else { return false }
            } else {
                // The message is fetched again even after an order to delete it: whoever filed it meanwhile meant to
                // keep it.
                steps.append(.fetchAgain)
                return false
            }
        }
        return true
    }

    /// Plans the steps for a new place that no file has left for.
    private mutating func mirror(_ place: Place, whoseFileIsIn source: Int) -> Bool {
        let flags = place.flags ?? []
        guard let own = unplaced.first, !live.contains(where: { $0.agreed != nil }) else {
            steps.append(.link(from: source, to: place.folder, flags))
            state.files[place.folder] = flags
            agree(place, flags)
            return true
        }
        guard state.isAllExamined else {
            isWaiting = true
            return false
        }
        // Both sides have moved it. Our move may be an old one, from a backup, so it counts only to save the message.
        let earlier = departed.first
        if earlier == nil || !state.discards.contains(place.folder) || state.discards.contains(own) {
            moveFile(from: own, to: place.folder)
        }
        agree(place, earlier?.agreed ?? flags.intersection(state.files[place.folder] ?? []), succeeding: earlier)
        return true
    }

    private mutating func dropDepartedPlaces() -> Bool {
        guard departed.isEmpty || state.isAllExamined else {
            isWaiting = true
            return false
        }
        for place in departed {
            if state.files[place.folder] != nil, !live.contains(where: { $0.folder == place.folder }) {
                let isElsewhere = live.contains { state.files[$0.folder] != nil }
                removeFile(
                    in: place.folder, by: isElsewhere ? .unlink(folder: place.folder) : .retire(folder: place.folder))
            }
            forget(place)
        }
        return true
    }

    /// Each flag goes by the side that has changed it.
    private static func merged(_ local: MailFlags, _ place: Place) -> MailFlags {
        let changed = local.symmetricDifference(place.agreed ?? [])
        return (place.flags ?? []).subtracting(changed).union(local.intersection(changed))
    }

    private mutating func mergeFlags() {
        for place in live {
            guard let local = state.files[place.folder], let remote = place.flags, let agreed = place.agreed else {
                continue
            }
            let merged = Self.merged(local, place)
            if merged != local { steps.append(.setFlags(folder: place.folder, merged)) }
            state.files[place.folder] = merged
            if remote != agreed { agree(place, remote) }
            if merged != remote { steps.append(.store(place: place.id, merged)) }
        }
    }

    private mutating func carryLocalChanges() {
        var targets = unplaced[...]
        let left = Dictionary(grouping: live.filter { state.files[$0.folder] == nil }, by: \.folder).sorted {
            $0.key < $1.key
        }
        // The file may be there for a place that is still to be seen, and a second one would double the message.
        guard
            live.isEmpty || targets.isEmpty || state.isAllExamined
                || (!left.isEmpty && state.examined.isSuperset(of: targets))
        else {
            isWaiting = true
            return
        }
        let staying = live.first { state.files[$0.folder] != nil }
        if let remainder = state.remainder, targets.contains(remainder), staying != nil {
            targets.removeAll { $0 == remainder }
            // What was done to the file's flags must not go with it.
            if let place = left.first?.value.first, let local = state.files[remainder],
                case let merged = Self.merged(local, place), merged != place.flags
            {
                steps.append(.store(place: place.id, merged))
            }
            removeFile(in: remainder, by: .unlink(folder: remainder))
            state.isDeletionOrdered = true
        }
        var isMoving = false
        for (folder, places) in left {
            if let target = targets.popFirst() {
                steps += places.map { .transfer(place: $0.id, to: target, isCopy: false) }
                isMoving = true
            } else if isMoving {
                return
            } else if state.isDeletionOrdered {
                steps += places.map { staying == nil ? .destroy(place: $0.id) : .remove(place: $0.id) }
            } else if let staying {
                steps.append(.link(from: staying.folder, to: folder, places[0].agreed ?? []))
            } else {
                return steps.append(.fetchAgain)
            }
        }
        // One at a time, since a place has one transfer.
        if !isMoving, let target = targets.first, let staying {
            steps.append(.transfer(place: staying.id, to: target, isCopy: true))
        }
    }

    private mutating func agree(_ place: Place, _ flags: MailFlags, succeeding earlier: Place? = nil) {
        steps.append(.agree(place: place.id, flags))
        if let index = state.places.firstIndex(where: { $0.id == place.id }) { state.places[index].agreed = flags }
        if let earlier { forget(earlier) }
    }

    private mutating func forget(_ place: Place) {
        steps.append(.forget(place: place.id))
        state.places.removeAll { $0.id == place.id }
    }

    private mutating func moveFile(from source: Int, to target: Int) {
        steps.append(.moveFile(from: source, to: target))
        state.files[target] = state.files.removeValue(forKey: source)
    }

    private mutating func removeFile(in folder: Int, by step: Step) {
        steps.append(step)
        state.files[folder] = nil
    }
}
