"""Markdown with private comments, and the words that a reader of it sees."""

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
