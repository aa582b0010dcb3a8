"""Markdown with private comments, and the words that a reader of it sees. Notes written on one template."""

COMMENTED = {
    "high %%secret%% water %%secret%%": "high water",
    "high\n\n%%\n# secret\n\n```\nsecret\n```\n%%\n\nwater": "high water",
    "# high %%secret%%\n\nwater": "high water",
    "---\ntitle: high %%secret%%\n---\nwater": "high water",
    "`%%` high %%secret%% ``%%`` water": "high water",
    "```\n%%high\n```\n%%secret%%water": "high water",
    "- ~~~\n  %%high\n  ~~~\n\n%%secret%%water": "high water",
    "high %%secret\nsecret\n\nwater": "high water",
    "high water\n%% secret\n\nsecret": "high water",
    "high 100%% water": "high water",
}

MEETING = """Weekly meeting {day}
Attendees: {who}
Agenda. Review the budget, hiring plan and quarterly roadmap.
Action items and owners
- [ ] Circulate the minutes to payroll and the board
Discussion: {subject}
Next meeting: bring invoices, timesheets and expense receipts."""
VOLCANOES = [
    "The volcano erupted and lava flowed from its crater.",
    "Ash from the eruption fell while magma rose under the volcano.",
    "Geologists sampled basalt lava near the volcanic vent.",
    "A pyroclastic flow followed the eruption of the volcano.",
]


def note(subject, day=1):
    return MEETING.format(day=day, who=("Ada", "Grace", "Edsger")[day % 3], subject=subject)
