//! Every concept, with its English words. They belong to no app.

use crate::concept::concepts;

concepts! {
    // Secrets

    /// A field of a response, or a symbol, that holds a secret. Reports hide its value.
    Secret, "secret", is_secret, Anywhere:
        "token, secret, passw, apikey, api_key, api-key, session, authorization";

    /// Something that an identity sends to sign in. It is wider than `secret`, as such values are few.
    Credential, "credential", is_credential, Anywhere: "pass, secret, token, key, auth, bearer, cookie";

    /// A field that takes a password.
    Password, "password", is_password_word, AnyWord: "pass, pwd, pw, passcode";

    /// A key under which a password is given twice, or with its successor.
    PasswordRepeat, "password_repeat", is_password_repeat, Exact:
        "first, second, new, old, current, value, confirm, confirmation";

    /// A token against forged requests.
    Csrf, "csrf", is_csrf, Anywhere: "csrf, xsrf, authenticity, verificationtoken, nonce";

    /// The whole name of a field that holds such a token.
    CsrfName, "csrf_name", is_csrf_name, Exact: "_token, form_token, sesskey";

    /// A cookie that holds a session.
    SessionCookie, "session_cookie", is_session_cookie, AnyWord:
        "session, sess, sid, ssid, sessid, sessionid, phpsessid, jsessionid, auth, aspxauth, jwt";

    /// A cookie in which a framework keeps its own state, such as a message for the next page.
    FrameworkCookie, "framework_cookie", is_framework_cookie, AnyWord: "flash, messages, antiforgery, tempdata";

    /// A header that tells which request this was, or how long it took.
    DiagnosticHeader, "diagnostic_header", is_diagnostic_header, AnywhereJoined:
        "requestid, correlationid, traceid, traceparent, tracestate, debugtoken, responsetime, processtime,
         processingtime, executiontime, rendertime, servicetime, requesttime, elapsed, latency";

    /// What a framework writes in the body of a redirect.
    RedirectNotice, "redirect_notice", tells_of_redirect, Anywhere: "redirect, moved, found, see other";

    /// A parameter of a link that authorises a change.
    LinkToken, "link_token", is_link_token, Anywhere: "csrf, xsrf, token, nonce, sesskey, signature, secret";

    /// A word that makes a key a secret, as in `private_key`.
    AccessKey, "access_key", is_access_key, AnyWord: "access, private, auth";

    /// A word that makes a key harmless, as in `sort_key`.
    PlainKey, "plain_key", is_plain_key, AnyWord:
        "idempotency, project, issue, object, file, sort, cache, partition";

    /// A header or field that carries a login.
    Bearer, "bearer", is_bearer, LastWord: "auth, jwt, bearer";

    /// A field that describes a secret and holds none, as in `token_type`.
    Metadata, "metadata", is_metadata, LastWord:
        "name, type, url, title, description, label, date, time, timeout";

    /// A value that an app makes up.
    Random, "random", is_random, AnyWord:
        "token, secret, key, nonce, salt, csrf, xsrf, signature, sig, session, request, trace, correlation,
         jti, code, id";

    /// A number that is a random code.
    Code, "code", is_code, AnyWord: "code, pin, otp, token, nonce, key, secret";

    // Operations

    /// An RPC method that only reads.
    Read, "read", is_read, FirstWord: "get, list, find, search, is, has, count, read, fetch, show";

    /// A gRPC method that only reads, besides those under `read`.
    Inspect, "inspect", is_inspection, FirstWord: "describe, lookup, query, range, scan, watch, subscribe";

    /// An event or a message that only keeps a connection open.
    KeepAlive, "keep_alive", is_keep_alive, Whole: "ping, heartbeat, keepalive, ka";

    /// An RPC method whose empty result means that nothing was found.
    Lookup, "lookup", is_lookup, FirstWord: "get, find";

    /// An RPC method whose empty result is a plain no.
    Predicate, "predicate", is_predicate, FirstWord: "is, has";

    /// A path to which a POST asks something and changes nothing.
    Question, "question", is_question, LastWord:
        "search, query, find, lookup, preview, render, validate, markdown";

    /// A verb for making a thing.
    Create, "create", is_create, Exact: "create, add, new";

    /// A verb for looking at a thing.
    View, "view", is_view, Exact: "get, list, show, view, read";
    /// A verb for changing a thing.
    Update, "update", is_update, Exact: "update, edit, change";

    /// An operation that deletes a thing.
    Delete, "delete", is_delete, AnyWord: "delete, remove, destroy";

    /// A word of a route or a method that names no kind of thing.
    RouteFiller, "route_filler", is_route_filler, Exact:
        "create, add, new, get, list, all, update, edit, delete, remove, save, show, view, search, by, api,
         json, php";

    /// A link that signs out or changes data, and is not followed.
    UnsafeLink, "unsafe_link", is_unsafe_link, AnyWordOrPair:
        "accept, activate, approve, archive, ban, cancel, clear, close, deactivate, decline, delete, destroy,
         disable, disconnect, dismiss, duplicate, empty, enable, erase, flush, follow, impersonate, leave,
         lock, logoff, logout, mark, move, publish, purge, reject, remove, reopen, reset, restore, revoke,
         signoff, signout, star, subscribe, toggle, trash, unfollow, unlock, unsubscribe, unwatch, vote,
         watch";

    /// An operation that could break the instance, and is not tried.
    Destructive, "destructive", is_destructive, AnyWord:
        "shutdown, restart, reboot, reset, flush, purge, wipe, truncate, restore, upgrade, install, uninstall,
         maintenance, cron, exec, shell";

    /// An operation that could make the app contact another host, and is not tried.
    Outbound, "outbound", is_outbound, AnyWord:
        "migrate, migration, migrations, mirror, mirrors, sync, import, imports, test, tests, ping, send,
         resend, redeliver, fetch, proxy, upstream";

    /// An operation that hands a thing to someone else, and is not tried.
    Transfer, "transfer", is_transfer, AnyWord: "transfer";

    /// An operation that could break the suite's own login, and is not tried.
    Lockout, "lockout", is_lockout, AnyWord: "password, revoke, deactivate";

    /// An operation that reports on the whole instance, which other probes disturb.
    Statistics, "statistics", is_statistics, AnyWord: "stats, statistics, metrics, uptime, cron";

    /// The address of the login page.
    SignIn, "sign_in", is_sign_in, Anywhere: "login, signin, sign_in, sign-in";

    /// A field of a login form that says where to go afterwards.
    ReturnAddress, "return_address", is_return_address, AnyWord: "next, redirect, return, back, destination, continue";

    /// An operation that ends a login.
    SignOut, "sign_out", is_sign_out, AnyWord: "logout, signout, logoff";

    /// A path that signs someone in, out or up, and so rightly leads to the login page.
    SignInOrOut, "sign_in_or_out", is_sign_in_or_out, AnywhereJoined:
        "login, logon, logout, logoff, signin, signout, signup";

    /// The last segment of a path that tells who is signed in.
    CurrentUser, "current_user", is_current_user, Exact: "me, user, whoami, self, myself, account";

    // Messages

    /// A message that says that a thing exists already.
    Conflict, "conflict", tells_of_conflict, Anywhere:
        "already, duplicate, unique, is taken, be taken, conflict";

    /// A message, or a test's name, that tells of a denial.
    Denial, "denial", tells_of_denial, Anywhere:
        "not allowed, not permitted, not authori, unauthori, unauthenticated, denied, forbidden";

    /// A test's name that promises a denial in other words than a message would.
    Prohibition, "prohibition", tells_of_prohibition, Anywhere:
        "cannot, can't, may not, must not, denies, denial, turned away, only the owner, only admin";

    /// A message that says that something is wrong with what was sent.
    Complaint, "complaint", tells_of_complaint, Anywhere:
        "error, invalid, not valid, required, missing, must, cannot, can't, unable, wrong, incorrect, fail, already,
         too short, too long, please enter, please correct";

    /// A message that says that a thing does not exist.
    NotFound, "not_found", tells_of_not_found, Anywhere: "not found, not_found";

    /// A word that says nothing about a feature.
    StopWord, "stop_word", is_stop_word, Exact:
        "a, an, the, of, to, in, on, for, by, and, or, with, from, api";

    // Things and their fields

    /// A field that holds an id, or several.
    Id, "id", is_id, LastNoun: "id, uid, pk, fk, guid, uuid, gid";

    /// A word for another thing of the same kind, by how it stands to this one.
    Relation, "relation", is_relation, LastNoun: "parent, ancestor, predecessor, successor, original";

    /// A number that counts things within their parent.
    Ordinal, "ordinal", is_ordinal, LastWord: "number, index, iid";

    /// A word for a person, or for a part that people play.
    Person, "person", is_person, Exact:
        "user, member, account, person, people, admin, me, owner, creator, author, assignee, actor, poster,
         sender, recipient, reporter, reviewer, approver, editor, modifier, manager, publisher, uploader, by,
         collaborator, watcher, follower, subscriber, assigned";

    /// A part that people play which captured traffic calls a `user`. It is narrower than `person`.
    UserRole, "user_role", is_user_role, Exact: "owner, assignee, author, creator, member, reviewer, me, account";
    /// The last word of a parameter that says which field of a thing it takes, and not which thing.
    Qualifier, "qualifier", is_qualifier, Exact: "name, index, number, key, slug, code, iid";
    /// A field by which a path may name a thing in words, the surest first.
    Handle, "handle", is_handle, Exact: "login, username, slug, name, key, code, title";
    /// A field that takes the name of a new thing. So does any that ends in `name`.
    Naming, "naming", is_naming_word, LastWord: "title, slug, login";
    /// A flag that demands a further step, as in `must_change_password`.
    Obligation, "obligation", is_obligation, AnyWord: "must";
    /// A field of a login form that says who signs in.
    LoginField, "login_field", is_login_field, Whole:
        "user, username, login, loginname, email, name, account";

    /// A field that holds a user's name.
    Username, "username", is_username, AnyWord: "login, username";

    /// A field that people know a thing by, the surest first.
    Label, "label", is_label, Exact: "name, title, login, username, slug, label";

    /// A field that tells things apart where there is no `label`.
    Caption, "caption", is_caption, Exact: "email, subject, text, summary";

    /// A key that wraps a value without saying what it is.
    Wrapper, "wrapper", is_wrapper, Exact:
        "body, data, item, items, result, results, row, rows, record, records, node, nodes, edge, edges,
         content, value, values, pages, each, attributes, payload";

    /// A number that measures, counts or switches something, and is no id.
    Amount, "amount", is_amount_word, AnyWord:
        "spent, elapsed, age, duration, seconds, count, total, num, size, length, page, pages, limit, offset,
         position, order, rank, priority, level, score, amount, price, quantity, qty, version, is, has, nb,
         max, min, code, status, state, type, mode, enabled, active, width, height, bytes, days, percent";

    /// A number of things.
    Count, "count", is_count, AnyWord: "count, total";

    /// A kind of thing that the app's code numbers more often than its database does.
    Enumeration, "enumeration", is_enumeration, Exact:
        "status, state, type, kind, role, priority, color, colour, level, severity, mode";

    /// A field that holds one of a few words.
    Choice, "choice", is_choice, AnyWord:
        "status, state, result, outcome, type, kind, role, mode, reason, action, phase";

    /// A field that lists what a change altered.
    Changes, "changes", is_changes, AnyWord: "changes, changed, changeset, diff, delta";

    /// A field that takes free text.
    Prose, "prose", is_prose, AnyWord:
        "description, body, text, note, notes, comment, message, summary, content";

    /// A field that takes a mail address.
    Email, "email", is_email, AnyWord: "email, emails, mail";

    /// A field that takes a URL.
    Url, "url", is_url, AnyWord: "url, urls, uri, uris, website, link, addr, endpoint, callback, homepage";

    /// A field that takes a host's name.
    Host, "host", is_host, AnyWord: "host, hostname, domain, server";

    /// A field that takes a date.
    Date, "date", is_date, AnyWord: "date";
    /// A field that takes a colour.
    Colour, "colour", is_colour, AnyWord: "color, colour";

    /// A field that takes an image.
    Image, "image", is_image, AnyWord: "image, avatar, picture, logo";

    /// A parameter that says where the next page starts.
    Cursor, "cursor", is_cursor, AnyWord: "cursor, after, before, next, token";

    /// A parameter that says how many rows a page has.
    PageSize, "page_size", is_page_size, AnyWord: "limit, size, per";

    /// A parameter that takes the text to search for.
    Search, "search", is_search, Exact: "q, query, search";
    /// A parameter that says how many rows to skip.
    Offset, "offset", is_offset, AnyWord: "offset, skip";
    /// A parameter that says which page of a list to show.
    PageNumber, "page_number", is_page_number, Exact: "page, paged, pagenum";
    /// A parameter that says how to sort a list.
    Sort, "sort", is_sort, AnyWord: "sort, sortby, order, orderby, ordering, direction";
    /// A word for several people who have rights together.
    Group, "group", is_group, Exact: "group, team";
    /// An operation that puts a thing out of use, and keeps it.
    SwitchOff, "switch_off", is_switch_off, AnyWord: "close, disable, archive, deactivate, suspend, hide, cancel";

    /// The last word of a table in which an app keeps notes on its own use.
    BookkeepingTable, "bookkeeping_table", is_bookkeeping_table, Exact:
        "attempts, audit, audits, cache, history, hits, log, logins, logs, metrics, session, sessions, stats,
         trail, visits";

    // Times

    /// A time at which a row was made or changed.
    RecordTime, "record_time", is_record_time, AnyWord:
        "created, creation, updated, modified, modification, joined, registered, login";

    /// A time that a change to a row sets again.
    ChangeTime, "change_time", is_change_time, AnyWord:
        "updated, update, modified, modification, changed, edited, moved, last, timestamp";

    /// A column that says when a row was last touched, and is no data.
    TouchTime, "touch_time", is_touch_time, AnywhereJoined:
        "updated, modified, accessed, lastlogin, lastseen, lastused, lastactiv, lastvisit, lastsign";

    /// A column that says when a session or a cached value runs out.
    Expiry, "expiry", is_expiry, AnywhereJoined: "expir";

    /// A time at which the app was built, installed or started.
    StartTime, "start_time", is_start_time, AnyWord:
        "started, startup, boot, booted, installed, deployed, built, since";

    /// A number that says how long the server worked.
    Timing, "timing", is_timing, AnyWordOrPair:
        "took, latency, rendertime, responsetime, querytime, executiontime, processingtime, elapsedms,
         durationms";

    /// A number that says how much time has passed.
    Duration, "duration", is_duration, AnyWord: "spent, elapsed, age, duration, since, ago, seconds";

    /// A number that says how much time is left.
    Countdown, "countdown", is_countdown, AnyWord: "expires, ttl, seconds";

    /// A word that makes a duration something that is set, and not measured.
    Setting, "setting", is_setting, AnyWord: "max, min, limit, estimated, default, timeout, interval, threshold, budget";

    /// A duration in milliseconds.
    Milliseconds, "milliseconds", is_milliseconds, AnyWord: "ms, millis, milliseconds";

    /// A duration in a unit longer than seconds.
    LongUnit, "long_unit", is_long_unit, AnyWord: "minutes, hours, days, weeks, months, years";
}
