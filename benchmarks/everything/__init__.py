"""The time of every command, route and page, in a small library and in a very large one."""
