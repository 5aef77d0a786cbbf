#pragma once

#include "app/runner/resolve_rows.h"
#include "app/runner/run_request.h"
#include "models/records/progress.h"

namespace twinbench {

/// A connection is the remote machine's greeting, one request, and its replies: a line of JSON each.
constexpr const char* remoteFormat = "twinbench-remote/1";

/// Starts with a line end, in case the shell's start-up files printed text without one.
QByteArray remoteGreeting();

/// The format that a greeting names; none for any other line.
std::optional<QString> greetedFormat(QByteArrayView line);

/// An earlier release passes over the fields of a plan that it does not know, and would measure something else. So a
/// greeting lists the later ones that its release keeps.
QStringList featuresNeededBy(const Plan& plan);
QStringList greetedFeatures(QByteArrayView line);

struct RemoteRequest {
    /// Start and Stop go on to follow, and may be sent twice without harm.
    enum class Kind { Resolve, Start, Follow, Stop };

    Kind kind = Kind::Follow;
    /// Names the remote machine's session file: letters, digits and hyphens.
    QString run;
    /// Records up to this number are not sent.
    qint64 after = 0;
    /// For Resolve and Start. The remote machine chooses the session's path.
    RunRequest sweep;
    /// The home folder of the machine that asks. In paths, the remote machine puts its own in its place.
    QString home;
    bool inLibrary = true;
};

template <>
struct EnumNames<RemoteRequest::Kind> {
    static constexpr std::array names{"resolve", "start", "follow", "stop"};
};

template <>
struct EnumNames<RunOutcome::Kind> {
    static constexpr std::array names{"not-started", "broken", "stopped", "finished"};
};

QByteArray serializeRequest(const RemoteRequest& request);
Result<RemoteRequest> parseRequest(const QByteArray& line);

/// How a machine resolves a plan's rows to models and servers, before anything runs.
struct Resolution {
    QString machine;
    QString programVersion;
    QList<ResolvedRow> rows;
    QString promptFileHash;
    /// It is measuring something else.
    bool busy = false;
    /// What that is, in the words of its machine lock. An older Twinbench does not say.
    QString busyWith;
};

struct RemoteStatus {
    /// Without its cell and streams.
    Progress progress;
    /// All so far, so that none is lost with a connection.
    QStringList warnings;
    /// In the last reply, after every record.
    std::optional<RunOutcome> outcome;
};

/// An `Error` is a refusal of the request.
using RemoteReply = std::variant<Resolution, Record, RemoteStatus, Error>;

QByteArray serializeReply(const RemoteReply& reply);
/// None for a damaged line, and for a kind of reply that only a later release sends.
std::optional<RemoteReply> parseReply(QByteArrayView line);

} // namespace twinbench
