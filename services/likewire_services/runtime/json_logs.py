"""One JSON object a line on standard error, from our code and from libraries alike."""

import logging

import structlog


def log_as_json(level: str, service: str) -> None:
    def name_service(logger: object, method: str, event: structlog.typing.EventDict) -> structlog.typing.EventDict:
        return {"service": service, **event}

    shared: list[structlog.typing.Processor] = [
        structlog.stdlib.add_log_level,
        structlog.processors.TimeStamper("iso", key="time"),
        name_service,
    ]
    structlog.configure(
        [structlog.stdlib.filter_by_level, *shared, structlog.stdlib.ProcessorFormatter.wrap_for_formatter],
        logger_factory=structlog.stdlib.LoggerFactory(),
    )
    rendering: list[structlog.typing.Processor] = [
        structlog.stdlib.ProcessorFormatter.remove_processors_meta,
        structlog.processors.format_exc_info,  # a plain traceback: local variables could hold text
        structlog.processors.JSONRenderer(),
    ]
    handler = logging.StreamHandler()
    handler.setFormatter(structlog.stdlib.ProcessorFormatter(processors=rendering, foreign_pre_chain=shared))
    # Libraries stay at warnings whatever our level: at debug they print whole records, text and all.
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.getLogger("likewire_services").setLevel(level.upper())
    logging.captureWarnings(True)
