import errno
from pathlib import Path

from querist.cli import workspace


def test_half_a_copy_of_a_journal_is_not_kept(monkeypatch, tmp_path):
    def fill_the_disk(_, copy):
        copy.write_bytes(b"SQLite")
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(workspace, "replies_to_resume", lambda _: 5)
    monkeypatch.setattr(workspace.shutil, "copyfile", fill_the_disk)
    journal, borrowed = workspace.default_journal("door-0123456789", Path("door.json"))
    assert (journal.exists(), borrowed) == (False, False)
