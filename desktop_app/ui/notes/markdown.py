"""Typing and previewing Markdown. The preview shows no HTML and loads nothing."""

import re

from PySide6.QtCore import Qt, QUrl, Signal
from PySide6.QtGui import (
    QDesktopServices,
    QKeyEvent,
    QMouseEvent,
    QSyntaxHighlighter,
    QTextBlockFormat,
    QTextCursor,
    QTextDocument,
)
from PySide6.QtWidgets import QPlainTextEdit, QTextBrowser

from desktop_app.ui.kit import theme
from desktop_app.ui.kit.widgets import tr
from integrations.notes.notebook import BULLET, CHECKBOX, next_bullet, toggled


class _Highlighter(QSyntaxHighlighter):
    def highlightBlock(self, text: str) -> None:
        if re.match("#{1,6} ", text):
            self.setFormat(0, 2 * len(text), theme.font(1.1, bold=True))
        elif bullet := BULLET.match(text):
            self.setFormat(0, bullet.end(), theme.colour("muted"))


class Source(QPlainTextEdit):
    def __init__(self) -> None:
        super().__init__(placeholderText=tr("Start writing. Markdown works here."), tabChangesFocus=True)
        self.setObjectName("bare")
        self.setAccessibleName(tr("Note text"))
        self._highlighter = _Highlighter(self.document())

    @property
    def text(self) -> str:
        """Unlike toPlainText, this keeps no-break spaces."""
        return self.document().toRawText().replace("\u2029", "\n").replace("\u2028", "\n")

    def toggle(self, line: int | None = None) -> None:
        """Tick or untick a line, by default the cursor's, making it a checklist item if it is none."""
        block = self.textCursor().block() if line is None else self.document().findBlockByNumber(line)
        cursor = QTextCursor(block)
        cursor.movePosition(QTextCursor.MoveOperation.EndOfBlock, QTextCursor.MoveMode.KeepAnchor)
        cursor.insertText(toggled(block.text()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Enter continues a list, and ends it on an empty item."""
        cursor = self.textCursor()
        bullet = BULLET.match(cursor.block().text())
        if event.key() != Qt.Key.Key_Return or not bullet or cursor.positionInBlock() < bullet.end():
            super().keyPressEvent(event)
        elif bullet.end() == len(cursor.block().text()):
            cursor.movePosition(QTextCursor.MoveOperation.StartOfBlock, QTextCursor.MoveMode.KeepAnchor)
            cursor.removeSelectedText()
        else:
            self.insertPlainText(f"\n{next_bullet(bullet)}")


class Preview(QTextBrowser):
    toggled = Signal(int)  # a line of the source

    def __init__(self) -> None:
        super().__init__(openLinks=False)
        self._boxes: list[int] = []
        self.setAccessibleName(tr("Preview"))
        self.document().setIndentWidth(24)
        self.anchorClicked.connect(
            lambda url: url.scheme() in ("http", "https", "mailto") and QDesktopServices.openUrl(url)
        )

    def loadResource(self, _type: int, _name: QUrl | str) -> bytes:
        return b""

    def show_markdown(self, text: str) -> None:
        lines, fenced, self._boxes = text.split("\n"), False, []
        for number, line in enumerate(lines):
            fenced ^= line.lstrip().startswith(("```", "~~~"))
            if not fenced:
                self._boxes += [number] * bool(CHECKBOX.match(line))
                # An image becomes a link to it, and a line break stays one, as people expect of a note.
                lines[number] = re.sub(r"!+(?=\[)", "", line) + "  " * bool(line.strip())
        scrolled, features = self.verticalScrollBar().value(), QTextDocument.MarkdownFeature
        self.document().setMarkdown("\n".join(lines), features.MarkdownDialectGitHub | features.MarkdownNoHTML)
        self._space_out()
        self.verticalScrollBar().setValue(scrolled)

    def _space_out(self) -> None:
        block = self.document().begin()
        (edit := QTextCursor(block)).beginEditBlock()
        while block.isValid():
            shape = block.blockFormat()
            shape.setTopMargin(14 if shape.headingLevel() else 3)
            shape.setBottomMargin(4 if shape.headingLevel() else 3)
            QTextCursor(block).setBlockFormat(shape)
            block = block.next()
        edit.endEditBlock()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        clicked, block, boxes = self.cursorForPosition(event.position().toPoint()).block(), self.document().begin(), []
        while block.isValid():
            boxes += [block] * (block.blockFormat().marker() != QTextBlockFormat.MarkerType.NoMarker)
            block = block.next()
        on_box = event.position().x() < self.cursorRect(QTextCursor(clicked)).left()
        if on_box and clicked in boxes and len(boxes) == len(self._boxes):
            self.toggled.emit(self._boxes[boxes.index(clicked)])
        else:
            super().mouseReleaseEvent(event)
