"""Windows' errors, simulated so that they can be met on any system."""

import errno
import io
import os
import shutil
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path
from types import SimpleNamespace
from urllib.request import ProxyHandler, build_opener

import duckdb
import psutil
import pytest
from reportgen.flows import channel, lifeline

from reportgen.core import processes, shell
from reportgen.core.errors import InputError
from reportgen.site import preview
from reportgen.store import atomic, sharing
from reportgen.store.folder import SITE_LIST, SITE_STAMP, Folder
from reportgen.store.site_files import install_site
from reportgen.warehouse import connection
from reportgen.warehouse.draft import drafting

ON_WINDOWS = SimpleNamespace(platform="win32", executable=sys.executable)


@pytest.fixture(autouse=True)
def windows(monkeypatch):
    monkeypatch.setattr(sharing, "WINDOWS", True)
    monkeypatch.setattr(sharing, "PAUSES", (0, 0))
    monkeypatch.setattr(atomic, "_exchange", lambda first, second: False)


def refuse(monkeypatch, owner, name, path, times=1000):
    """`owner.name` is denied access whenever it is given `path`."""
    real, left = getattr(owner, name), iter(range(times))

    def refusing(*arguments, **named):
        if path in arguments and next(left, None) is not None:
            raise PermissionError(errno.EACCES, "Access is denied")
        return real(*arguments, **named)

    monkeypatch.setattr(owner, name, refusing)


def write_warehouse(folder, mark):
    with folder.writing(), drafting(folder) as draft:
        draft.execute(f"CREATE OR REPLACE TABLE meta AS SELECT 2 AS format_version, {mark} AS mark")


def mark_of(folder):
    with connection.open_warehouse(folder.warehouse) as opened:
        return opened.execute("SELECT mark FROM meta").fetchone()[0]


@pytest.fixture
def folder(tmp_path):
    write_warehouse(Folder(tmp_path), 1)
    return Folder(tmp_path)


def test_a_held_warehouse_is_read_from_a_copy_and_never_called_damaged(folder, monkeypatch):
    real = duckdb.DuckDBPyConnection.execute

    def execute(self, sql):
        if sql.startswith("ATTACH") and str(folder.warehouse.resolve()) in sql:
            raise duckdb.IOException('IO Error: Cannot open file "w": Der Prozess kann nicht zugreifen.')
        return real(self, sql)

    monkeypatch.setattr(duckdb.DuckDBPyConnection, "execute", execute)
    assert mark_of(folder) == 1
    with pytest.raises(sharing.InUse, match="open for writing"):
        write_warehouse(folder, 2)
    refuse(monkeypatch, shutil, "copyfile", folder.warehouse)
    with pytest.raises(sharing.InUse, match=r"warehouse\.duckdb is open in another program.*Close it"):
        mark_of(folder)


@pytest.mark.parametrize(("owner", "name"), [(Path, "replace"), (shutil, "copyfile")])
def test_a_held_warehouse_stays_whole_and_is_replaced_once_free(folder, monkeypatch, owner, name):
    refuse(monkeypatch, owner, name, folder.warehouse, times=5)
    with pytest.raises(sharing.InUse):
        write_warehouse(folder, 2)
    assert mark_of(folder) == 1
    write_warehouse(folder, 2)  # which is refused twice more
    assert mark_of(folder) == 2


@pytest.fixture
def no_symbolic_links(monkeypatch):
    def symlink_to(*arguments, **named):
        raise OSError(errno.EINVAL, "A required privilege is not held by the client")

    monkeypatch.setattr(Path, "symlink_to", symlink_to)


def test_a_comma_in_the_path_needs_no_privilege(tmp_path, monkeypatch, no_symbolic_links):
    if sys.platform != "win32":
        monkeypatch.setattr(connection, "sys", ON_WINDOWS)
        monkeypatch.setitem(sys.modules, "_winapi", SimpleNamespace(CreateJunction=os.symlink))
    folder = Folder(tmp_path / "Smith, J")
    write_warehouse(folder, 1)
    (folder.root / "a.csv").write_text("a\n7\n")
    with connection.open_warehouse(folder.warehouse) as opened:
        assert opened.execute("SELECT a FROM 'a.csv'").fetchall() == [(7,)]
    assert (folder.root / "a.csv").exists()


def test_a_comma_without_any_link_is_explained(tmp_path, monkeypatch, no_symbolic_links):
    monkeypatch.setattr(connection, "sys", SimpleNamespace(platform="linux"))
    write_warehouse(Folder(tmp_path / "a,b"), 1)
    with pytest.raises(InputError, match="Rename the folder"):
        mark_of(Folder(tmp_path / "a,b"))


def write_site(root, text, *names):
    for name in ("index.html", SITE_STAMP, *names):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)


def swap(folder, text="new", names=("added/a.html", "z.html")):
    with folder.writing():
        write_site(folder.scratch / "new", text, *names)
        install_site(folder.scratch / "new", folder)


@pytest.mark.parametrize("is_open", [False, True])
def test_the_site_is_swapped_though_a_page_is_open(folder, monkeypatch, is_open):
    swap(folder, "old", ["gone/b.html"])
    if is_open:
        refuse(monkeypatch, Path, "rename", folder.site)
        refuse(monkeypatch, Path, "replace", folder.site / "index.html")
    swap(folder)
    (folder.site / SITE_LIST).unlink()
    assert {path.name for path in folder.site.iterdir()} == {"index.html", SITE_STAMP, "added", "z.html"}
    assert {path.read_text() for path in folder.site.rglob("*.*")} == {"new"}


def test_a_site_that_is_half_replaced_is_out_of_date(folder, monkeypatch):
    swap(folder, "old", ["z.html"])
    refuse(monkeypatch, Path, "rename", folder.site)
    refuse(monkeypatch, Path, "replace", folder.site / "z.html")
    refuse(monkeypatch, shutil, "copyfile", folder.site / "z.html")
    with pytest.raises(sharing.InUse, match=r"z\.html"):
        swap(folder)
    assert folder.site_revision() == "old"


def test_scratch_that_cannot_be_removed_stops_nothing(folder, monkeypatch):
    swap(folder, "old", [])
    write_site(folder.retired_site, "older")
    monkeypatch.setattr(shutil, "rmtree", lambda *arguments, **named: None)
    swap(folder)
    assert folder.site_revision() == "new"


def test_a_folder_is_discarded_once_it_is_free(folder, monkeypatch):
    refuse(monkeypatch, shutil, "rmtree", folder.state, times=2)
    sharing.discard(folder.state)
    assert not folder.state.exists()


def test_an_orphaned_server_has_its_folder_removed_by_another_process(folder, monkeypatch):
    monkeypatch.setattr(shutil, "rmtree", lambda *arguments, **named: None)
    lifeline._remove_own(str(folder.state))
    deadline = time.monotonic() + 30
    while folder.state.exists():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def test_a_child_is_kept_from_ctrl_c(monkeypatch):
    monkeypatch.setattr(lifeline, "sys", ON_WINDOWS)
    monkeypatch.setattr(subprocess, "Popen", lambda command, **options: options)
    assert lifeline.start_child("worker", {})["creationflags"] == 0x200


def test_a_process_that_is_already_ending_does_not_spare_the_rest():
    def deny():
        raise psutil.AccessDenied

    killed = []
    processes._kill([SimpleNamespace(kill=deny), SimpleNamespace(kill=lambda: killed.append(1))])
    assert killed


class DeadPipe(io.BytesIO):
    def flush(self, *arguments):
        raise OSError(errno.EINVAL, "Invalid argument")

    read = readline = peek = flush


def test_a_dead_pipe_is_a_hangup(monkeypatch):
    monkeypatch.setattr(channel, "sys", SimpleNamespace(stdout=DeadPipe()))
    dead = channel.Channel(DeadPipe(), DeadPipe())
    with pytest.raises(channel.Hangup):
        dead.send(1)
    assert list(dead) == []


def test_a_crash_is_named():
    child = object.__new__(channel.Child)
    child.process = SimpleNamespace(wait=lambda *_: None, poll=lambda: 1, returncode=0xC0000005)
    child._outgoing = DeadPipe()
    assert child.cause_of_death() == ("crashed with 0xC0000005 (access violation)", False)


def test_the_preview_shares_no_port_and_ignores_the_registrys_types(folder, monkeypatch):
    write_site(folder.site, "", "a.js")
    monkeypatch.setattr(preview, "sys", ON_WINDOWS)
    monkeypatch.setattr("mimetypes.guess_type", lambda *_: ("text/plain", None))
    with preview.preview_server(folder, 0) as server:
        assert not server.socket.getsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR)
        threading.Thread(target=server.handle_request, daemon=True).start()
        with build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{server.server_port}/a.js") as answer:
            assert answer.headers["Content-Type"] == "text/javascript"


def test_commands_are_quoted_for_cmd(monkeypatch):
    monkeypatch.setattr(shell, "sys", ON_WINDOWS)
    assert shell.command_line(["--out", r"C:\a", r"C:\a, b"]) == r'--out C:\a "C:\a, b"'
