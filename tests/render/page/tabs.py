"""One browser tab as a student uses it: real taps and keys, in Chromium or in Firefox."""

import re
import shutil
import time
from contextlib import contextmanager

import pytest

import gatesim
from gatesim.loading.resolver import load_netlist
from gatesim.model.netlist import Netlist

PHONE, LAPTOP = (390, 750), (1280, 720)
CHROMIUM_FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
FIREFOX_OFFLINE = {
    "network.dns.disabled": True,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
}


def program(*names):
    return next(filter(None, map(shutil.which, names)), None) or pytest.skip(f"needs {names[0]}")


class Tab:
    """Subclasses drive a browser. Any error in the page, or request by it, goes into `faults`."""

    def __init__(self, folder):
        self.folder, self.path, self.faults = folder, folder / "page.html", []

    def open(self, circuit, size=LAPTOP, row=None, **options):
        if circuit is not None:
            netlist = circuit if isinstance(circuit, Netlist) else load_netlist(circuit)
            circuit = gatesim.Circuit(netlist)
        values = row and dict(zip(circuit.inputs, row, strict=True))
        gatesim.draw(circuit, self.path, values, **options)
        return self.visit(self.path, size)

    def visit(self, path, size=LAPTOP):
        self.resize(*size)
        self.go(path)
        self.settle()
        return self

    def each(self, selector, expression):
        """The value of an expression in `e` for each element."""
        return self.js(
            f"[...document.querySelectorAll({selector!r})].map((e, k, all) => {expression})"
        )

    def settle(self):
        """Wait until the page has followed a change of size or of scrolling."""
        self.js("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")

    def texts(self, selector):
        return self.each(selector, "e.textContent")

    def text(self, selector):
        return " ".join(self.texts(selector)[0].split())

    def boxes(self):
        return self.each("#numbers input", "e.value")

    def rect(self, selector):
        return self.each(selector, "e.getBoundingClientRect().toJSON()")[0]

    def centre(self, selector):
        reveal = "e.scrollIntoView({block: 'nearest', inline: 'nearest'})"
        box = self.each(selector, f"({reveal}, e.getBoundingClientRect().toJSON())")[0]
        return round(box["x"] + box["width"] / 2), round(box["y"] + box["height"] / 2)

    def is_in_view(self, selector):
        """Whether its middle is on the screen, with nothing over it."""
        return self.js(f"""(() => {{
            const e = document.querySelector({selector!r}), box = e.getBoundingClientRect();
            const top = document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2);
            return e.contains(top);
        }})()""")

    def click(self, selector):
        self.tap(*self.centre(selector))

    def symbol(self, text):
        """The selector of the symbol in the diagram that has this line of text."""
        nodes = self.each(
            ".node", "[e.id, [...e.querySelectorAll('text')].map(t => t.textContent)]"
        )
        return "#" + next(key for key, lines in nodes if text in lines)

    def pick(self, gate):
        self.choose("#gate", gate)

    def retype(self, selector, text):
        """Select what is in a box, and type over it key by key."""
        self.each(selector, "(e.focus(), e.select())")
        self.type(text) if text else self.press("Backspace")

    def set_numbers(self, gate, *texts):
        self.pick(gate)
        for position, text in enumerate(texts):
            self.retype(f"#number{position}", text)

    def column(self, cells=".result"):
        """A long table draws only the rows in view, so this scrolls through it."""
        return self.js(f"""(() => {{
            const frame = document.getElementById("rows"), rows = [], start = frame.scrollTop;
            const text = (cell) => cell.textContent;
            const scroll = (top) => {{
                frame.scrollTop = top;
                frame.dispatchEvent(new Event("scroll"));
            }};
            for (let top = 0; top < frame.scrollHeight; top += 1000) {{
                scroll(top);
                for (const row of frame.querySelectorAll("[data-row]"))
                    rows[row.dataset.row] = [...row.querySelectorAll({cells!r})].map(text);
            }}
            scroll(start);
            return rows;
        }})()""")

    def click_row(self, row):
        self.each("#rows", f"e.scrollTop = {row} * 32")
        self.settle()
        self.click(f"[data-row='{row}'] .given")

    def part(self, name, kind="node"):
        """The selector of an input's or a gate's `node` on the board, its `dot`, or an `output`."""
        labels = self.each(f"[data-{kind}]", f"[e.dataset.{kind}, e.getAttribute('aria-label')]")
        pattern = rf"(Input|Output|Gate|Draw a wire from) {re.escape(name)}( =.*|:.*)?"
        at = next(at for at, label in labels if re.fullmatch(pattern, label))
        return f"[data-{kind}='{at}']"

    def end(self, name):
        """Where a wire can end: at a gate or, as `->y`, at an output."""
        return self.part(name[2:], "output") if name[:2] == "->" else self.part(name)

    def wire(self, *paths):
        """Drag wires such as `a g1` and `g1 ->y`."""
        for source, end in map(str.split, paths):
            self.centre("#diagram")
            self.drag(self.centre(self.part(source, "dot")), self.centre(self.end(end)))

    def wire_by_taps(self, *paths):
        for source, end in map(str.split, paths):
            self.click(self.part(source, "dot"))
            self.click(self.end(end))

    def choose(self, selector, text):
        at = self.texts(f"{selector} option").index(text)
        self.each(selector, f"(e.selectedIndex = {at}, e.dispatchEvent(new Event('change')))")

    def rename(self, gate, name):
        self.pick(gate)
        self.click("#rename")
        self.type(name)
        self.press("Enter")

    def tab_to(self, selector):
        for _ in range(40):
            self.press("Tab")
            if self.texts(f"{selector}:focus"):
                return
        pytest.fail(f"Tab never reaches {selector}")

    def verdict(self):
        return self.each("#outcome", "e.dataset.verdict")[0]

    def table(self):
        """The results as bits, with None for a don't-care."""
        bits = {"0": 0, "1": 1, "−": 0, "+": 1, "–": None}
        rows = ("".join(row).replace("−1", "0").replace("+1", "1") for row in self.column())
        return [[bits[letter] for letter in row] for row in rows]

    def marks(self):
        return {row: mark for row, (mark,) in enumerate(self.column("td:first-child")) if mark}

    def waves(self):
        rows = self.each("#timing tr", "[...e.cells].map((cell) => cell.textContent)")
        return {name: cells for name, *cells in rows}


class ChromiumTab(Tab):
    def __init__(self, browser, folder):
        super().__init__(folder)
        self.page = page = browser.new_context(has_touch=True).new_page()
        own = folder.as_uri()
        page.on("request", lambda sent: sent.url.startswith(own) or self.faults.append(sent.url))
        page.on("console", lambda message: self.faults.append(message.text))
        page.on("pageerror", self.faults.append)
        self.js, self.reload, self.back = page.evaluate, page.reload, page.go_back
        self.type, self.press = page.keyboard.type, page.keyboard.press
        self.close = page.context.close

    @staticmethod
    @contextmanager
    def browser(downloads):
        path = program("chromium")
        with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
            yield playwright.chromium.launch(executable_path=path, args=CHROMIUM_FLAGS)

    def resize(self, width, height):
        self.page.set_viewport_size({"width": width, "height": height})

    def go(self, path):
        self.page.goto(path.as_uri())

    def tap(self, x, y):
        is_phone = self.page.viewport_size["width"] <= PHONE[0]
        (self.page.touchscreen.tap if is_phone else self.page.mouse.click)(x, y)

    def drag(self, start, end):
        is_phone = self.page.viewport_size["width"] <= PHONE[0]
        (self.swipe if is_phone else self.drag_by_mouse)(start, end)

    def drag_by_mouse(self, start, end):
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=4)
        self.page.mouse.up()

    def swipe(self, start, end):
        touch = self.page.context.new_cdp_session(self.page)
        for step in range(5):
            x, y = (a + (b - a) * step / 4 for a, b in zip(start, end, strict=True))
            kind = "touchMove" if step else "touchStart"
            touch.send(
                "Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]}
            )
        touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        touch.detach()

    def save(self, button="#save"):
        with self.page.expect_download() as download:
            self.click(button)
        path = self.folder / download.value.suggested_filename
        download.value.save_as(path)
        return path


class FirefoxTab(Tab):
    """Playwright drives only its own build of Firefox, so the stock one goes through Selenium."""

    def __init__(self, browser, folder):
        super().__init__(folder)
        self.driver, self.downloads = browser
        self.reload, self.back = self.driver.refresh, self.driver.back
        self._handler = self.driver.script.add_javascript_error_handler(self.faults.append)

    @staticmethod
    @contextmanager
    def browser(downloads):
        binary, geckodriver = program("firefox-esr", "firefox"), program("geckodriver")
        webdriver = pytest.importorskip("selenium.webdriver")
        options = webdriver.FirefoxOptions()
        options.binary_location, options.enable_bidi = binary, True
        options.add_argument("-headless")
        saving = {"browser.download.folderList": 2, "browser.download.dir": str(downloads)}
        saving["browser.download.alwaysOpenPanel"] = False
        for name, value in (FIREFOX_OFFLINE | saving).items():
            options.set_preference(name, value)
        with webdriver.Firefox(options, webdriver.FirefoxService(geckodriver)) as driver:
            yield driver, downloads

    def close(self):
        self.driver.script.remove_javascript_error_handler(self._handler)

    def js(self, expression):
        return self.driver.execute_script(f"return {expression}")

    def resize(self, width, height):
        context, viewport = self.driver.current_window_handle, {"width": width, "height": height}
        self.driver.browsing_context.set_viewport(context=context, viewport=viewport)

    def go(self, path):
        self.driver.get(path.as_uri())

    def _actions(self):
        from selenium.webdriver.common.actions.action_builder import ActionBuilder

        return ActionBuilder(self.driver, duration=0)

    def tap(self, x, y):
        self.drag((x, y), (x, y))

    def drag(self, start, end):
        actions = self._actions()
        pointer = actions.pointer_action.move_to_location(*start).pointer_down()
        pointer.move_to_location(*end).pointer_up()
        actions.perform()

    drag_by_mouse = drag

    def type(self, text):
        actions = self._actions()
        actions.key_action.send_keys(text)
        actions.perform()

    def press(self, key):
        from selenium.webdriver import Keys

        self.type(getattr(Keys, key.upper().replace("ARROW", "")))

    def save(self, button="#save"):
        self.click(button)
        for _ in range(400):
            found = list(self.downloads.iterdir())
            if len(found) == 1 and found[0].suffix == ".yaml" and found[0].stat().st_size:
                return found[0].replace(self.folder / found[0].name)
            time.sleep(0.05)
        raise AssertionError("nothing was saved")
