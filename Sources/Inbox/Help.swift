import Octets

/// What "?" shows. Each fits a screen of 80 by 24.
enum Help {
    static let inbox = """
         j k     next, previous      Enter   read             c   change folder
         Space - a page down, up     Tab     next unread      y   list the folders
         = *     first, last         /       search all       l   limit this folder
         o       threads, or none    v V     fold one, all    q   quit

         m       write               r g L   reply, to all, to the list
         f       forward             ^F      forward as an attachment
         R       take up a draft     a B     add the sender's key, block the sender
         G       fetch new mail      I       answer an invitation

         s       save to a folder    A       archive          d   move to Trash
         F       flag                N       unread or read   u   undo
         t T     tag, by a query     ^T      untag all        D   shred, for good
         +       lasting tags        |       pipe as an mbox  ^D  thread to Trash
         ;       the next of s A d D F N + | acts on all that are tagged

         +  tagged   N  unread   r  answered   D  a draft   *  burns   !  flagged
         verified   a contact signed all; text-signed, not the subject; partial, part
         mismatch   signed by a contact, under a From that is not theirs
         stranger   signed by a key that is no contact's
         ordinary   sealed on arrival; nothing proves its sender

         In a prompt, Tab completes, Up recalls, and ^A ^E ^U ^K ^W edit.
        """.lines

    static let pager = """
         j k     a line down, up     Space - a page down, up  = * top, end
         / n     find, find again    h       the full header  q   close
         v       attachments         U       links
         V       the veil, which shows one fragment at a time; w: words or lines

         From the inbox, also:
         J K     the next message, the one before
         r g L   reply, to all, to the list     f ^F  forward, as an attachment
         s A d   save, archive, move to Trash   D     shred, for good
         F N     flag, close as unread          a B   add or block the sender
        R       take up a draft                I     answer an invitation
         + |     lasting tags, pipe to a command

         Closing a burn letter asks whether to burn it, keep it or reply.
        """.lines
}
