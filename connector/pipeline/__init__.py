"""The four stages. They meet only in the store, so each can run in a process of its own."""
