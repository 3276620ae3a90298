"""Timing lines of the REPL through each of Higman's three interfaces. A bad command is an error."""

import ctypes
import json
import os
import subprocess
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import IO, Any, Callable, Sequence

from measure import BAD_INPUT, Timing, WrongVerdict, get_higman_path, run_once


def time_command_line(lines: Sequence[str]) -> Timing:
    """A whole process, which runs them as a script."""
    Path("work.higman").write_text("\n".join(lines), encoding="utf-8")
    Path("/proc/self/clear_refs").write_text("5", encoding="ascii")  # resets the peak memory that a child inherits
    timing = run_once([get_higman_path(), "run", "work.higman"])
    if timing.status == BAD_INPUT:
        raise WrongVerdict(f"{lines}: {timing.output[-400:]}")
    return replace(timing, output="")


def read_until_prompt(terminal: int) -> None:
    tail = b""
    while not tail.endswith(b"higman> "):
        tail = tail[-8:] + os.read(terminal, 1 << 16)


def time_repl(lines: Sequence[str]) -> Timing:
    """In a pseudo-terminal, from the first prompt to the last."""
    master_fd, slave_fd = os.openpty()
    with tempfile.TemporaryDirectory() as state, subprocess.Popen(
            [get_higman_path()], stdin=slave_fd, stdout=slave_fd, stderr=slave_fd,
            env={**os.environ, "XDG_STATE_HOME": state, "TERM": "dumb"}) as repl:
        os.close(slave_fd)
        read_until_prompt(master_fd)
        start_time = time.perf_counter()
        for line in lines:
            os.write(master_fd, f"{line}\n".encode())
            read_until_prompt(master_fd)
        seconds = time.perf_counter() - start_time
        repl.kill()
    os.close(master_fd)
    return Timing(seconds, 0, 0, "")


@cache
def load_library() -> ctypes.CDLL:
    """The shared library that was built beside the program. Its handle also finds the C library's functions."""
    loaded = ctypes.CDLL(str(Path(get_higman_path()).parent / ".libs/libhigman.so"))
    loaded.fopen.restype = loaded.higman_shell_new.restype = ctypes.c_void_p
    return loaded


def call_library(lines: Sequence[str]) -> Timing:
    calls = load_library()
    sink = ctypes.c_void_p(calls.fopen(b"/dev/null", b"w"))
    start_time = time.perf_counter()
    shell = ctypes.c_void_p(calls.higman_shell_new(sink, sink))
    statuses = [calls.higman_shell_execute(shell, line.encode()) for line in lines]
    calls.higman_shell_free(shell)
    seconds = time.perf_counter() - start_time
    calls.fclose(sink)
    if BAD_INPUT in statuses:
        raise WrongVerdict(f"{lines}: refused by the library")
    return Timing(seconds, 0, statuses[-1], "")


def time_library(lines: Sequence[str]) -> Timing:
    """From making a shell to freeing it. It runs in a fork, since the peak memory of this process counts for every later child."""
    load_library()
    with ProcessPoolExecutor(1) as executor:
        return executor.submit(call_library, lines).result()


def exchange_message(pipes: tuple[IO[bytes], IO[bytes]], **message: object) -> Any:
    """Sends one message of the Language Server Protocol, and returns the next that arrives."""
    requests, replies = pipes
    body = json.dumps({"jsonrpc": "2.0", **message}).encode()
    requests.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
    requests.flush()
    headers: dict[bytes, bytes] = {}
    while line := replies.readline().strip():
        name, value = line.split(b": ")
        headers[name] = value
    return json.loads(replies.read(int(headers[b"Content-Length"])))


def time_language_server(text: str, line: int, character: int) -> Timing:
    """From opening a document with `text` to the replies to a hover and a completion at that position."""
    with subprocess.Popen([get_higman_path(), "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        assert server.stdin is not None and server.stdout is not None
        pipes, document = (server.stdin, server.stdout), {"uri": "file:///m.lcs"}
        exchange_message(pipes, id=0, method="initialize", params={})
        start_time = time.perf_counter()
        exchange_message(pipes, method="textDocument/didOpen", params={"textDocument": {**document, "text": text}})
        for method in "textDocument/hover", "textDocument/completion":
            parameters = {"textDocument": document, "position": {"line": line, "character": character}}
            if not exchange_message(pipes, id=1, method=method, params=parameters).get("result"):
                raise WrongVerdict(f"{method} has no result")
        return Timing(time.perf_counter() - start_time, 0, 0, "")


INTERFACES: dict[str, Callable[[Sequence[str]], Timing]] = {
    "Command line": time_command_line, "REPL": time_repl, "Library": time_library}
