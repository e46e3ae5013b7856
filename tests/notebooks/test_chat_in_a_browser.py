"""The chat, typed into key by key. What counts is what the other end verifies."""

import re
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from merklink import PrivateKey
from merklink.link import Simulator
from merklink.notebook import Chat
from notebooks.browser_user import open_notebook, wait_until
from notebooks.chat_user import User

OPEN = """from pathlib import Path; from time import sleep
from merklink import PrivateKey, PublicKey; from merklink.notebook import Chat
chat = Chat({port!r}, PrivateKey.open("near.key"), PublicKey.open("far.pub")); chat"""
WORK = """Path("busy").touch()
while Path("busy").exists(): sleep(0.02)"""
WORK_THEN_CLOSE = f"{WORK}\nchat.close()"
MARKUP = "<img src=x> $a$ &lt;"


class Typist:
    def __init__(self, notebook, folder, far):
        self.notebook, self.page, self.keys = notebook, notebook.page, notebook.page.keyboard
        self.box = self.page.get_by_placeholder("Type a line")
        self.far, self._busy, self._verified = far, folder / "busy", []

    @contextmanager
    def busy_kernel(self, cell=WORK):
        self.notebook.run(cell)
        wait_until(self._busy.exists)
        self.box.click()
        yield
        self._busy.unlink()

    def click(self, button):
        self.page.get_by_role("button", name=button, exact=True).click()

    def sees(self, text):
        expect(self.page.locator(".jp-OutputArea").first).to_contain_text(text)

    def has_delivered(self, *lines):
        """Lines keep their order, so whatever was sent by mistake is seen before the next one."""
        self._verified += lines
        self.far.wait_for(", verified", len(self._verified))
        transcript = re.sub(
            r".*Other end:( \w{8}){8}|refused a message.*?match", "", self.far.page()
        )
        found = [line.strip() for line in re.split(r"index \d+, verified", transcript)[:-1]]
        assert found == self._verified


@contextmanager
def typing_to_another_end(folder):
    far_key = PrivateKey.generate(folder / "far.key", "10/1")
    (folder / "far.pub").write_bytes(far_key.public_key().public_bytes())
    with PrivateKey.generate(folder / "near.key", "10/1") as near_key:
        near = near_key.public_key()
    with Simulator() as bridges, Chat(bridges.b, far_key, near) as far:
        cells = [OPEN.format(port=str(bridges.a)), WORK, WORK_THEN_CLOSE]
        with open_notebook(folder, cells) as notebook:
            notebook.run(cells[0])
            typist = Typist(notebook, folder, User(far))
            typist.box.wait_for()
            yield typist


def type_while_a_cell_runs(typist):
    with typist.busy_kernel():
        typist.keys.type("100 litres\nagain\nagain\nby the button")
        typist.click("Send")
        typist.keys.type("forged")
        typist.click("Tamper")
        typist.keys.type(f"{MARKUP}\nhalf a li")
    typist.has_delivered("100 litres", "again", "again", "by the button", MARKUP)
    typist.far.wait_for("refused a message: its signature does not match")
    typist.sees(f"{MARKUP}index 5, acknowledged")
    expect(typist.page.get_by_text("Waiting for the kernel")).to_have_count(0)
    typist.keys.type("ne\n")
    typist.has_delivered("half a line")


def type_fast_on_an_idle_kernel(typist):
    lines = [f"line {number}" for number in range(50, 55)]
    typist.keys.type("\n".join(lines) + "\n\n")
    typist.has_delivered(*lines)


def leave_the_box_and_come_back(typist):
    typist.keys.type("not")
    typist.page.get_by_text("This end:").click()
    typist.box.click()
    typist.keys.type(" yet\n")
    typist.has_delivered("not yet")


def compose_with_an_input_method(typist):
    browser = typist.page.context.new_cdp_session(typist.page)
    enter = {"type": "rawKeyDown", "key": "Enter"}
    browser.send("Input.imeSetComposition", {"text": "に", "selectionStart": 1, "selectionEnd": 1})
    browser.send("Input.dispatchKeyEvent", {**enter, "windowsVirtualKeyCode": 13})
    typist.keys.insert_text("日")
    browser.send("Input.dispatchKeyEvent", {**enter, "windowsVirtualKeyCode": 229})  # as Safari
    typist.keys.type("!\n")
    typist.has_delivered("日!")


def shorten_a_long_line(typist):
    longest = "é" * 2048
    typist.keys.insert_text(longest)
    typist.keys.type("x\n")
    typist.sees("Not sent: a line has 1 to 4,096 bytes, not 4,097")
    typist.keys.press("Backspace")
    typist.keys.press("Enter")
    typist.has_delivered(longest)
    expect(typist.page.get_by_text("Not sent")).to_have_count(0)


def type_as_the_chat_ends(typist):
    with typist.busy_kernel(WORK_THEN_CLOSE):
        typist.keys.type(f"late {MARKUP}\nunfinished")
        typist.sees(f"Waiting for the kernel: late {MARKUP}")
    typist.sees(f"Not sent (this chat has ended; open a new one): late {MARKUP}")
    expect(typist.box).not_to_be_editable()
    expect(typist.box).to_have_value("unfinished")


@pytest.mark.long
def test_what_was_typed_is_what_arrives(tmp_path):
    # One test, so that Jupyter and the browser start once.
    with typing_to_another_end(tmp_path) as typist:
        type_while_a_cell_runs(typist)
        type_fast_on_an_idle_kernel(typist)
        leave_the_box_and_come_back(typist)
        compose_with_an_input_method(typist)
        shorten_a_long_line(typist)
        type_as_the_chat_ends(typist)
