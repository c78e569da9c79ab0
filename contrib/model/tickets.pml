/*
 * The ticket rules of mayfly-envelope(5), between two parties, for spin. `check` runs it; mayfly-security(7) says what
 * that shows.
 *
 * Cryptography is assumed. A letter opens if its reader still has the ticket that it uses and has not punctured its
 * slot, and slots never repeat. A letter may be a burn letter or not, and in either format.
 *
 * The network is the list of all letters written. Any may be read at any time, again, or never.
 */

#ifndef LETTERS
#define LETTERS 4 /* written in all, before the closing exchange */
#endif
#ifndef UPSETS
#define UPSETS 1 /* losses of state and runs of `contact sync`, together */
#endif
#ifndef FORMATS
#define FORMATS 2
#endif
#define ROUNDS 3 /* of the closing exchange, each a letter both ways */
#define ALL (LETTERS + 2 * ROUNDS + 2)

/* A ticket goes by the letter that issued it, counted from 1. That letter's format says whether there are two. */
#define NONE 0
#define P256 1
#define HYBRID 2

typedef Letter {
    bit to;
    bit format2;
    bit reset;
    byte ticket;          /* its ticket id */
    unsigned uses : 2;    /* NONE, or the kind of that ticket */

    /* What its writer's state holds of its reply tickets. */
    bit isIssued;
    bit isOld;
    bit isBeforeRestart;

    /* What its reader's state holds of it. */
    bit isConsidered;
    bit isPunctured;

    /* What only the checks know. */
    bit isBurned;
    bit isExcused;        /* its reader lost state after it was written, or before its writer could know */
    bit tellsOfLoss       /* it was written with a reset, after its writer's latest loss */
}

typedef Party {
    byte held;            /* the letter whose reply tickets are held */
    byte lastConsidered;
    bit isWary;
    bit owesReset;
    bit hasUntoldLoss     /* only for the checks */
}

Letter letter[ALL + 1];
Party party[2];
byte written, upsets;
hidden byte i, turn;

#define opens(n) \
    (letter[n].uses == NONE || \
     (letter[letter[n].ticket].isIssued && !letter[n].isPunctured && \
      (letter[n].uses == P256 || letter[letter[n].ticket].format2)))

/* A second machine of party 1 has tickets off: it stores nothing, and its slips have a reset and name no ticket. */
inline write(from, isFormat2, burns, onSecondMachine) {
    written++;
    letter[written].to = 1 - from;
    letter[written].format2 = isFormat2;
    letter[written].isIssued = !onSecondMachine;
    letter[written].reset = onSecondMachine || party[from].owesReset;
    letter[written].tellsOfLoss = letter[written].reset && party[from].hasUntoldLoss;
    letter[written].isExcused = party[1 - from].hasUntoldLoss;
    if
    :: burns && !letter[written].reset && party[from].held != NONE ->
        letter[written].ticket = party[from].held;
        letter[written].uses = (isFormat2 && letter[party[from].held].format2 -> HYBRID : P256)
    :: else ->
        letter[written].ticket = (onSecondMachine -> NONE : party[from].lastConsidered)
    fi
}

inline startNewEpoch(who, isRestart) {
    party[who].held = NONE;
#ifndef WITHOUT_WARY
    party[who].isWary = 1;
#endif
    for (i : 1 .. written) {
        if
        :: letter[i].to != who && letter[i].isIssued ->
            letter[i].isOld = 1;
            letter[i].isBeforeRestart = letter[i].isBeforeRestart || isRestart
        :: else
        fi
    }
    skip
}

#define reader party[letter[n].to]
#define named letter[letter[n].ticket]

inline consider(n) {
    letter[n].isConsidered = 1;
    reader.lastConsidered = n;
    reader.owesReset = reader.owesReset && !(named.isIssued && !named.isBeforeRestart);
    if
    :: letter[n].reset ->
        startNewEpoch(letter[n].to, 0);
        party[1 - letter[n].to].hasUntoldLoss = party[1 - letter[n].to].hasUntoldLoss && !letter[n].tellsOfLoss
    :: !letter[n].reset && (!reader.isWary || (named.isIssued && !named.isOld)) -> reader.held = n
    :: else
    fi
}

inline burn(n) {
    letter[n].isBurned = 1;
#ifndef WITHOUT_PUNCTURE
    letter[n].isPunctured = letter[n].uses != NONE
#endif
}

/* Missing state restarts the contact. */
inline loseState(who) {
    party[who].held = NONE;
    party[who].lastConsidered = NONE;
#ifndef WITHOUT_WARY
    party[who].isWary = 1;
#endif
    party[who].owesReset = 1;
    party[who].hasUntoldLoss = 1;
    for (i : 1 .. written) {
        if
        :: letter[i].to == who ->
            letter[i].isConsidered = 0;
            letter[i].isPunctured = 0;
            letter[i].isExcused = 1
        :: else ->
            letter[i].isIssued = 0;
            letter[i].isOld = 0;
            letter[i].isBeforeRestart = 0;
            letter[i].tellsOfLoss = 0
        fi
    }
    skip
}

inline checkEveryLetter() {
    for (i : 1 .. written) {
        /* No unread letter becomes unopenable while state is intact. */
        assert(letter[i].isBurned || letter[i].isExcused || opens(i));
        /* A burned letter that used a ticket stays shut, with no help from the spent list. */
        assert(!letter[i].isBurned || letter[i].uses == NONE || !opens(i))
    }
    skip
}

inline exchange(from, isFormat2) {
    write(from, isFormat2, 1, 0);
    n = written;
    if
    :: opens(n) -> consider(n)
    :: else
    fi
}

inline chooseFormat() {
    if
    :: format2 = 0
    :: format2 = FORMATS - 1
    fi
}

active proctype world() {
    byte n;
    bit who, format2, burns;
    do
    :: atomic {
        written < LETTERS ->
        select(who : 0 .. 1); chooseFormat(); select(burns : 0 .. 1);
        d_step { write(who, format2, burns, 0); checkEveryLetter(); who = 0; format2 = 0; burns = 0 }
    }
    :: d_step { written < LETTERS -> write(1, 0, 1, 1); checkEveryLetter() }
    :: atomic {
        written > 0 ->
        select(n : 1 .. written);
        if
        :: d_step { opens(n) && !letter[n].isConsidered -> consider(n); checkEveryLetter(); n = 0 }
        :: d_step { opens(n) && letter[n].isConsidered && letter[n].uses != NONE -> burn(n); checkEveryLetter(); n = 0 }
        :: n = 0
        fi
    }
    :: atomic {
        upsets < UPSETS ->
        upsets++;
        select(who : 0 .. 1);
        if
        :: d_step { loseState(who); checkEveryLetter(); who = 0 }
        :: d_step { startNewEpoch(who, 1); party[who].owesReset = 1; checkEveryLetter(); who = 0 }
        fi
    }
    /* From any state, once letters arrive in turn, the pair returns to tickets, and in format 2 to hybrid ones. */
    :: atomic {
        select(who : 0 .. 1); chooseFormat();
        d_step {
            for (turn : 1 .. 2 * ROUNDS + 2) {
                exchange(who, format2);
                who = 1 - who
            }
            for (i : written - 1 .. written) {
                assert(letter[i].uses == (format2 -> HYBRID : P256) && letter[i].isConsidered)
            }
            checkEveryLetter()
        }
        break
    }
    od
}
