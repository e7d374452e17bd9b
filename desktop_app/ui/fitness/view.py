"""The fitness view: today's readiness and the charts, and a tab for each log."""

from dataclasses import dataclass
from datetime import timedelta
from functools import partial

from PySide6.QtWidgets import QGridLayout, QStackedWidget

from desktop_app.specialists import fitness_cards as shown
from desktop_app.swarm import Card, Chart
from desktop_app.ui.backend import Backend
from desktop_app.ui.chat.cards import CardView
from desktop_app.ui.fitness.log_view import LogView
from desktop_app.ui.fitness.logs import LOGS
from desktop_app.ui.kit.chart import ChartView
from desktop_app.ui.kit.forms import choice, select
from desktop_app.ui.kit.view import View
from desktop_app.ui.kit.widgets import Glyph, Tabs, button, centred, column, empty, frame, label, row, scrolling, tr
from integrations.fitness.readiness import HRV, Readiness
from integrations.userdata import UserData

_NOTHING = Chart(points=[])
_IDEAS = {
    "session": (tr("Session for today"), "workout", "suggest"),
    "meal": (tr("Meal ideas"), "nutrition", "suggest"),
    "easing": (tr("Active recovery"), "recovery", "active"),
    "bests": (tr("Personal bests"), "workout", "best"),
}


@dataclass(frozen=True)
class _Figures:
    readiness: Readiness
    exercises: list[str]
    exercise: str
    charts: dict[str, Chart]


class Overview(View):
    def __init__(self, backend: Backend) -> None:
        super().__init__(backend)
        self.verdict, self.reasons, self.mark = label(role="heading"), label(role="muted"), Glyph("fitness", size=24)
        self.period = choice({28: tr("4 weeks"), 91: tr("3 months"), 365: tr("1 year"), 1826: tr("5 years")})
        self.period.setAccessibleName(tr("Period"))
        self.period.setFixedWidth(110)
        self.exercise = choice({})
        self.exercise.setAccessibleName(tr("Exercise"))
        self.exercise.setFixedWidth(170)
        texts = {
            "sleep": (tr("Sleep"), tr("Log a night, or drop in an export from your watch.")),
            "hrv": (tr("HRV and your usual range"), tr("Drop in an export from Apple Health, Fitbit, Oura or WHOOP.")),
            "volume": (tr("Training volume by week"), tr("Say “bench 3x8 at 60” in the chat.")),
            "progress": (tr("Best of each day"), tr("Log an exercise to follow it here.")),
            "kcal": (tr("Calories and your goal"), tr("Say “two eggs and toast” in the chat.")),
        }
        self.charts = {name: ChartView(title, 150, hint) for name, (title, hint) in texts.items()}
        grid = QGridLayout()
        grid.setSpacing(12)
        for at, (name, chart) in enumerate(self.charts.items()):
            title = label(texts[name][0], "strong")
            title.setMinimumHeight(30)
            head = row(title, *[self.exercise] * (name == "progress"), grow=title)
            grid.addWidget(
                frame(column(head, chart, gap=4, margins=(14, 8, 14, 10), grow=chart), "card"),
                at // 2,
                at % 2,
                1,
                1 + (at == 4),
            )
            grid.setColumnStretch(at % 2, 1)
        self._ideas = column(gap=0)
        self.idea_buttons = {
            name: button(title, partial(self._consult, agent, tool), "link")
            for name, (title, agent, tool) in _IDEAS.items()
        }
        words = column(self.verdict, self.reasons, gap=4)
        top = row(column(self.mark, None), words, gap=12, grow=words)
        today = frame(
            column(top, row(29, *self.idea_buttons.values(), None, gap=4), self._ideas, margins=(16, 14, 16, 10)),
            "card",
        )
        page = column(
            today, row(label(tr("Trends"), "heading"), None, self.period), grid, None, gap=12, margins=(22, 4, 22, 20)
        )
        self.setLayout(column(scrolling(centred(page, 1400))))
        for box in (self.period, self.exercise):
            box.activated.connect(lambda: self.reload())

    def reload(self) -> None:
        self.backend.read(partial(self._figures, self.period.currentData(), self.exercise.currentData()), self._show)

    def _figures(self, days: int, exercise: str | None, data: UserData) -> _Figures:
        say, today = self.backend.say, data.clock.today()
        first = today - timedelta(days=days - 1)
        exercises, trend = data.training.exercises(), data.recovery.trend(HRV, today, first)
        exercise = exercise if exercise in exercises else next(iter(exercises), "")
        week_start = first - timedelta(days=(first.weekday() - say.settings.week_start) % 7)
        charts = {
            "sleep": shown.sleep_chart(data.recovery.nights(first, today)),
            "hrv": shown.trend_chart(trend, first) if trend else _NOTHING,
            "volume": shown.volume_chart(say, data.training.totals(week_start, today, 7)),
            "progress": shown.progress(say, data.training.between(first, today, exercise))[1] if exercise else _NOTHING,
            "kcal": shown.kcal_chart(data.diet.kcal_by_day(first, today), data.diet.goals().get("kcal")),
        }
        return _Figures(data.recovery.readiness(today), exercises, exercise, charts)

    def _show(self, figures: _Figures) -> None:
        verdict = figures.readiness.verdict
        self.verdict.setText(tr(shown.VERDICTS[verdict]))
        self.reasons.setText("\n".join(shown.reasons(figures.readiness)))
        self.mark.token = {"train": "good", "easy": "accent", "rest": "danger"}.get(verdict, "muted")
        self.mark.update()
        self.exercise.clear()
        for name in figures.exercises:
            self.exercise.addItem(name, name)
        select(self.exercise, figures.exercise)
        self.exercise.setVisible(bool(figures.exercises))
        for name, chart in figures.charts.items():
            self.charts[name].plot(chart, self.backend.say)

    def _consult(self, agent: str, tool: str) -> None:
        def query(data: UserData) -> tuple[str, list[Card]]:
            from desktop_app.assistant import consult  # the specialists are not needed until now

            (entry,) = consult(data, agent, tool).shown
            return entry.text, entry.cards

        self.backend.read(query, self._show_ideas)

    def _show_ideas(self, found: tuple[str, list[Card]]) -> None:
        empty(self._ideas)
        self._ideas.addWidget(frame(row(label(found[0]), margins=(36, 0, 0, 4))))
        for card in found[1]:
            self._ideas.addWidget(CardView(card, self.backend.say))


class FitnessView(View):
    def __init__(self, backend: Backend) -> None:
        super().__init__(backend)
        self.overview = Overview(backend)
        self.logs: dict[str, LogView] = {}
        self.tabs = Tabs({"overview": tr("Overview"), **{name: log.title for name, log in LOGS.items()}})
        self.stack = QStackedWidget()
        self.stack.addWidget(self.overview)
        top = row(
            label(tr("Fitness"), "title", wrap=False),
            None,
            self.tabs,
            button(tr("Log something"), self.new, "icon", "add"),
            margins=(22, 14, 12, 10),
        )
        self.setLayout(column(top, self.stack, gap=0))
        self.tabs.chosen.connect(self._turn)

    def reload(self) -> None:
        """Each tab reloads itself."""

    def _turn(self, name: str) -> None:
        if name in LOGS and name not in self.logs:
            self.logs[name] = LogView(self.backend, LOGS[name])
            self.stack.addWidget(self.logs[name])
        self.stack.setCurrentWidget(self.logs.get(name, self.overview))

    def new(self) -> None:
        self.tabs.choose(self.tabs.current if self.tabs.current in LOGS else "workout")
        self.logs[self.tabs.current].new()

    def reveal(self, kind: str, key: str, at: str) -> None:
        self.tabs.choose(kind)
        self.logs[kind].reveal(kind, key, at)
