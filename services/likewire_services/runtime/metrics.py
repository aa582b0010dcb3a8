"""Every metric, in the table behind docs/reference/metrics.md. No label names a space, a principal or a document."""

from prometheus_client import Counter, Gauge, Histogram, disable_created_metrics

disable_created_metrics()  # type: ignore[no-untyped-call]

_SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.2, 0.5, 1, 2.5, 5, 15, 60)
_BY_SERVICE = ["component"]  # a ServiceMonitor adds its own label `service`, and would rename ours

REQUESTS = Counter("likewire_requests", "HTTP requests answered.", ["route", "status"])
HANG_UPS = Counter("likewire_hang_ups", "Requests and event streams that were ended because their caller had gone.")
QUOTA_REFUSALS = Counter("likewire_quota_refusals", "Requests that were refused, by the quota's setting.", ["quota"])
WORKER_JOBS = Gauge("likewire_worker_jobs", "Large texts and profiles that are in a worker process or wait for one.")
PUBLISHED = Counter("likewire_published_documents", "Documents and withdrawals acknowledged.", ["kind"])
PUBLISHED_BYTES = Counter(
    "likewire_published_bytes", "Bytes of their request bodies; divide by documents for bytes a document.", ["kind"]
)
PROCESSED = Counter("likewire_processed_documents", "Documents and withdrawals that a service passed on.", _BY_SERVICE)
LAG = Gauge("likewire_lag_records", "Records that wait for a service; each is a request's batch.", _BY_SERVICE)
READY = Gauge("likewire_ready", "1 once a replica has loaded its state.", _BY_SERVICE)
DEAD_LETTERS = Counter("likewire_dead_letters", "Records sent to the dead letters.", _BY_SERVICE)
CACHE = Counter("likewire_cache_lookups", "Keyword lists and other model parts asked of the cache.", ["result"])
ARCHIVED = Gauge("likewire_archived_documents", "Documents and withdrawals in this replica's archive.")
STREAMS_MADE = Counter("likewire_streams_made", "Streams that this keyword repository has made from codes.")
MATCHES = Counter("likewire_matches", "Matches that this replica has found.")
MATCHING_SECONDS = Counter("likewire_matching_seconds", "The time that it has spent finding them.")
MATCHING_LAG = Gauge("likewire_matching_lag_seconds", "The age of the oldest archived batch that it has yet to match.")
MATCHED_PROFILES = Gauge("likewire_matched_profiles", "Versions of profiles that it matches, in its shards.")
KEPT_MATCHES = Gauge("likewire_kept_matches", "Matches in its index, of every shard.")
TRIMMED_MATCHES = Counter("likewire_trimmed_matches", "Matches that it has dropped for a subscription's quota.")
LISTENING = Gauge("likewire_listening_subscriptions", "Subscriptions whose live readers this replica serves.")
OPEN_STREAMS = Gauge("likewire_open_streams", "Readers that this notifier is streaming to.")
NOTIFICATIONS = Counter("likewire_notifications", "Notifications handed to readers.")
GAPS = Counter("likewire_gaps", "Times that a reader was told that unread notifications were no longer kept.")
PUSHED = Counter("likewire_pushed_messages", "Messages that a webhook or broker has taken.", ["to"])
PUSH_FAILURES = Counter("likewire_push_failures", "Attempts at a pushed delivery that failed.", ["to"])
PUSHING = Gauge("likewire_pushing_subscriptions", "Subscriptions that this notifier pushes.")
WEBFEEDS = Gauge("likewire_webfeeds", "Web feeds that this collector follows.")
WEBFEED_LOOKS = Counter("likewire_webfeed_looks", "Looks at web feeds: changed, unchanged or failed.", ["result"])
DRIFT = Gauge("likewire_drift_signal", "An active model's strongest sign of drift; 1 or more is drifting.", ["model"])
UNSURE = Gauge("likewire_unsure_share", "The share of its recent codes with no topic or low confidence.", ["model"])
TOPIC_SHARE = Gauge("likewire_topic_share", "A topic's share of the recent codes, in the space `default`.", ["topic"])
TOPIC_SHIFT = Gauge("likewire_topic_keyword_shift", "How far that topic's keywords have moved, from 0 to 1.", ["topic"])
LATENCY = Histogram(
    "likewire_publish_to_notify_seconds",
    "From the log taking a document to its notification leaving for live readers; the oldest of each pass.",
    buckets=_SECONDS,
)

# A counter that first appears at 1 has not risen, as far as Prometheus can tell.
for _outlet in ("apprise", "webhook", "mqtt", "kafka"):
    PUSHED.labels(_outlet)
    PUSH_FAILURES.labels(_outlet)
for _result in ("changed", "unchanged", "failed"):
    WEBFEED_LOOKS.labels(_result)
