#include "app/servers/dialect_list.h"

namespace twinbench {
namespace {

/// exo has only chat. Its benchmark route bans EOS, and skips the prefix cache unless told otherwise.
class Exo : public Dialect {
public:
    Exo(HttpClient& client, const Greeting& greeting) : Dialect(client, greeting)
    {
        traits.promptKinds = {PromptKind::Chat};
        traits.chatPath = "/bench/chat/completions";
        traits.ownFields = R"({"use_prefix_cache": true})";
    }

    static bool recognises(const Greeting& greeting) { return greeting.owner == "exo"; }
};

} // namespace

DialectEntry exo()
{
    return entryOf<Exo>("exo");
}

} // namespace twinbench
