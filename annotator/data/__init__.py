"""The tables that every layer passes on, and their store on disk."""
