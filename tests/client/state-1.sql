BEGIN TRANSACTION;
CREATE TABLE files (
    path BLOB PRIMARY KEY, stamp TEXT NOT NULL, basis TEXT NOT NULL, digest TEXT NOT NULL, device TEXT NOT NULL,
    modified REAL NOT NULL, missing_since REAL, examples TEXT NOT NULL
);
CREATE TABLE notifications (
    id TEXT NOT NULL, reader TEXT NOT NULL, revision INTEGER NOT NULL, body TEXT NOT NULL, UNIQUE (id, reader)
);
CREATE TABLE outbox (
    id TEXT PRIMARY KEY, place BLOB NOT NULL, part BLOB NOT NULL, digest TEXT NOT NULL, status TEXT NOT NULL,
    model TEXT, code BLOB, title TEXT, url TEXT, preview TEXT, disclosed INTEGER NOT NULL, UNIQUE (place, part)
);
INSERT INTO "outbox" VALUES('3Un4gmxL',X'2F646F63756D656E74732F612E747874',X'','01532ea5b64856321d6bd13f8b402df3','sent','m1',X'0102','Comets',NULL,NULL,1);
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "settings" VALUES('name','watch-0123456789');
CREATE INDEX waiting ON outbox (status) WHERE status != 'sent';
COMMIT;
PRAGMA user_version = 1;
