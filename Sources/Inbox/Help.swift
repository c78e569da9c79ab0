import Octets

/// What "?" shows. Each fits a screen of 80 by 24.
enum Help {
    static let inbox = """

          j k, arrows   next and previous       Space z Z -   a page down and up
          = *           first and last          Enter         read, or unfold

          m             write                   N             mark unread or read
          r g           reply, reply to all     d             shred
          a             add the sender's key    B             block the sender
          / l           query; empty for all    o             group by conversation
          q             quit                    v             fold or unfold

          N  unread     r  answered     D  an unsent draft     *  burns after reading

          verified      all of it is signed by a contact
          partial       only a part is signed
          mismatch      signed by a contact, under a From that is not theirs
          stranger      signed by a key that is no contact's
          archived      ordinary mail: nothing proves its sender
        """.lines

    static let pager = """

          j k, arrows   a line down and up      Space b -     a page down and up
          = *           top and end             q i           close

          v             attachments: open or save
          V             the veil, which shows one fragment at a time
          w             under the veil: words or lines

          From the inbox, also:
          r g           reply, reply to all     d             shred
          a             add the sender's key    B             block the sender

          Closing a burn letter asks whether to burn it, keep it or reply.
        """.lines
}
