#include "tools/lsp/server.h"

#include "checks/project/project_cache.h"
#include "parsers/text.h"
#include "tools/lsp/features/answers.h"
#include "tools/lsp/features/publisher.h"
#include "tools/lsp/protocol/editor_process.h"

#include <nlohmann/json.hpp>
#include <ostream>

namespace durable::lsp {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

constexpr int errorMessageType = 1;
constexpr int manualSaveReason = 1;
const std::atomic<bool> never = false;

class Server {
public:
  Server(Inbox& inbox, std::ostream& out, llvm::vfs::FileSystem& disk, Selection selection)
      : inbox_(inbox), out_(out), workspace_(disk, std::move(selection)) {}

  bool run() {
    while (out_ && !editor_.isGone()) {
      // There is no debounce: edits that arrive during a run cancel it, and are taken together.
      const bool hasBegun = Clock::now() >= graceEnd_ || !workspace_.documents().empty();
      if (inbox_.isEmpty() && state_ == State::Running && hasBegun) {
        catchUp(inbox_.holdsChange());
        if (Clock::now() >= nextLook_)
          lookAtDisk();
      }
      const std::optional<Message> message =
          inbox_.take(state_ == State::Running ? nextLook_ : Clock::now() + shortestPause);
      if (message ? message->method == "exit" : inbox_.isExhausted())
        break;
      if (message)
        handle(*message);
    }
    return state_ == State::ShutDown;
  }

private:
  enum class State : uint8_t { Uninitialized, Running, ShutDown };

  void send(const std::string& text) { out_ << framed(text) << std::flush; }
  void request(std::string_view method, const Json& params) { send(callText(method, params, ++lastId_)); }
  void complain(std::string_view method, std::string_view text) {
    send(callText(method, {{"type", errorMessageType}, {"message", concat("durable-tidy: ", text)}}));
  }

  void handle(const Message& message) {
    const auto refuse = [&](const ProtocolError& error) {
      if (message.id.empty())
        complain("window/logMessage", concat(message.method, " was not acted on: ", error.what()));
      else
        send(errorText(message, error));
    };
    try {
      if (message.refusal)
        refuse(*message.refusal);
      else if (!message.id.empty())
        send(responseText(message, answer(message.method, *message.params)));
      else if (state_ == State::Running)
        take(message.method, *message.params);
    } catch (const ProtocolError& error) {
      refuse(error);
    } catch (const Json::exception& error) {
      refuse({ErrorCode::InvalidParams, error.what()});
    }
  }

  Json answer(std::string_view method, const Json& params) {
    if (state_ == State::Uninitialized) {
      if (method != "initialize")
        throw ProtocolError(ErrorCode::ServerNotInitialized, "`initialize` must come first");
      return initialize(params);
    }
    if (state_ == State::ShutDown)
      throw ProtocolError(ErrorCode::InvalidRequest, "only `exit` may follow `shutdown`");
    if (method == "initialize")
      throw ProtocolError(ErrorCode::InvalidRequest, "`initialize` may be sent only once");
    if (method == "shutdown") {
      catchUp(inbox_.holdsChange());
      state_ = State::ShutDown;
      return {};
    }
    if (method == "textDocument/diagnostic") {
      if (!catchUp(inbox_.holdsChange()))
        throw ProtocolError(ErrorCode::ServerCancelled, "a newer edit has arrived");
      return publisher_.pull(params);
    }
    const auto resultOf = method == "textDocument/hover"        ? hoverResult
                          : method == "textDocument/codeAction" ? codeActionResult
                          : method == "durable-tidy/wakeGraph"  ? wakeGraphResult
                                                                : nullptr;
    if (!resultOf)
      throw ProtocolError(ErrorCode::MethodNotFound, concat("there is no method ", ticked(method)));
    // These are about the text as it was when they were sent, so a later edit does not cancel them.
    catchUp(never);
    return resultOf(workspace_, client_, params);
  }

  Json initialize(const Json& params) {
    if (!params.is_object())
      throw ProtocolError(ErrorCode::InvalidParams, "`initialize` needs parameters");
    client_ = clientOf(params);
    editor_ = EditorProcess(lookUp(params, "processId"));
    workspace_.encoding = client_.offersUtf8 ? Encoding::Utf8 : Encoding::Utf16;
    if (params.contains("workspaceFolders") && !params.at("workspaceFolders").empty())
      for (const Json& folder : params.at("workspaceFolders"))
        addFolder(folder.at("uri"));
    else if (params.contains("rootUri") && !params.at("rootUri").is_null())
      addFolder(params.at("rootUri"));
    state_ = State::Running;
    nextLook_ = graceEnd_ = Clock::now() + openingGrace;
    return initializeResult(client_);
  }

  void addFolder(const Json& uri) {
    if (const std::string path = pathOf(uri.get<std::string>()); !path.empty())
      workspace_.addFolder(path);
  }

  /// Notifications of other kinds are ignored, as the protocol allows.
  void take(std::string_view method, const Json& params) {
    if (method == "initialized" && client_.watchesFiles)
      request("client/registerCapability", watcherRegistration());
    else if (method == "textDocument/didOpen")
      open(pathFrom(params), params.at("textDocument"));
    else if (method == "textDocument/didChange")
      change(pathFrom(params), params);
    else if (method == "textDocument/willSave")
      willSave(pathFrom(params), params.at("reason").get<int>());
    else if (method == "textDocument/didSave")
      didSave(pathFrom(params));
    else if (method == "textDocument/didClose")
      workspace_.close(pathFrom(params));
    else if (method == "workspace/didChangeWatchedFiles")
      isDiskChanged_ = true;
    else if (method == "workspace/didChangeWorkspaceFolders")
      changeFolders(params.at("event"));
  }

  void open(const std::string& path, const Json& item) {
    if (Document::isOfInterest(path))
      workspace_.open({item.at("uri").get<std::string>(), path, item.at("text").get_ref<const std::string&>(),
                       item.at("version").get<int>()});
  }

  void change(const std::string& path, const Json& params) {
    if (!Document::isOfInterest(path))
      return;
    // All of it is read first, so that a malformed change leaves the document as it was.
    const int version = params.at("textDocument").at("version").get<int>();
    std::vector<std::pair<Range, std::string_view>> changes;
    for (const Json& change : params.at("contentChanges")) {
      const bool isPartial = change.contains("range") && !change.at("range").is_null();
      changes.emplace_back(isPartial ? rangeFrom(change.at("range")) : Range{{}, {UINT32_MAX, 0}},
                           change.at("text").get_ref<const std::string&>());
    }
    Document* document = workspace_.edit(path);
    if (!document)
      throw ProtocolError(ErrorCode::InvalidParams, concat(ticked(path), " is not open"));
    for (const auto& [range, text] : changes)
      document->replace({offsetOf(document->shown(), range.start, workspace_.encoding),
                         offsetOf(document->shown(), range.end, workspace_.encoding)},
                        text);
    document->setVersion(version);
  }

  void willSave(const std::string& path, int reason) {
    if (reason == manualSaveReason)
      savedAutomatically_.erase(path);
    else
      savedAutomatically_.insert(path);
  }

  /// Saving by hand says that the text is meant as it is. Auto-save says nothing.
  void didSave(const std::string& path) {
    if (Document* document = savedAutomatically_.erase(path) == 0 ? workspace_.edit(path) : nullptr)
      document->insist();
  }

  void changeFolders(const Json& event) {
    for (const Json& folder : event.at("removed"))
      workspace_.removeFolder(pathOf(folder.at("uri").get<std::string>()));
    for (const Json& folder : event.at("added"))
      addFolder(folder.at("uri"));
  }

  /// Clients that watch files miss some, so this runs for every client, at a small share of one core.
  void lookAtDisk() {
    constexpr int pausePerWork = 50;
    const Clock::time_point start = Clock::now();
    workspace_.lookAtDisk(inbox_.holdsChange());
    const Clock::time_point end = Clock::now();
    if (!inbox_.holdsChange())
      nextLook_ =
          end + std::clamp<Clock::duration>(pausePerWork * (end - start), shortestPause, longestPause);
    catchUp(inbox_.holdsChange());
  }

  /// Brings the findings up to date, and publishes them unless a newer edit is waiting. Returns whether it
  /// did.
  bool catchUp(const std::atomic<bool>& cancelled) {
    if (cancelled)
      return false;
    if (std::exchange(isDiskChanged_, false))
      workspace_.lookAtDisk(never);
    isPublished_ &= workspace_.isCurrent();
    try {
      do {
        workspace_.refresh(cancelled, [&](const std::string& why) { complain("window/showMessage", why); });
        if (!isPublished_ && !inbox_.holdsChange())
          publish();
      } while (!workspace_.isCurrent());
    } catch (const Cancelled&) {
      return false;
    }
    return !inbox_.holdsChange();
  }

  void publish() {
    isPublished_ = workspace_.isCurrent();
    // A preview is pushed to any client, since a pull waits for the whole run.
    const bool isPulled = client_.pulls && workspace_.isCurrent();
    for (const Json& update : publisher_.takeUpdates(isPulled))
      send(callText("textDocument/publishDiagnostics", update));
    if (isPulled && publisher_.takeNeedToPull())
      request("workspace/diagnostic/refresh", {});
  }

  /// How long the first run waits to hear which documents are open.
  static constexpr Clock::duration openingGrace = 30ms;
  static constexpr Clock::duration shortestPause = 1s;
  static constexpr Clock::duration longestPause = 5s;

  Inbox& inbox_;
  std::ostream& out_;
  State state_ = State::Uninitialized;
  Client client_;
  EditorProcess editor_;
  Workspace workspace_;
  Publisher publisher_{workspace_};
  bool isPublished_ = true;
  bool isDiskChanged_ = false;
  Clock::time_point graceEnd_;
  Clock::time_point nextLook_;
  std::set<std::string> savedAutomatically_;
  int lastId_ = 0;
};

} // namespace

bool serve(Inbox& inbox, std::ostream& out, llvm::vfs::FileSystem& disk, Selection selection) {
  return Server(inbox, out, disk, std::move(selection)).run();
}

} // namespace durable::lsp
