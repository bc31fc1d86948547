#include "tools/lib/http/exchange.h"

#include "parsers/operating_system.h"
#include "parsers/text.h"
#include "tools/lib/http/error.h"

#include <array>
#include <curl/curl.h>
#include <dlfcn.h>
#include <llvm/ADT/StringRef.h>
#include <memory>

namespace durable::http {
namespace {

template <typename Function>
Function* load(const char* name) {
  static void* const library = dlopen(os::curlLibrary, RTLD_NOW | RTLD_LOCAL);
  void* const function = library ? dlsym(library, name) : nullptr;
  if (!function)
    throw ApiError(concat(os::curlLibrary, " could not be loaded; install libcurl (Debian: libcurl4)"));
  return reinterpret_cast<Function*>(function);
}

struct Curl {
  decltype(&curl_easy_init) open = load<decltype(curl_easy_init)>("curl_easy_init");
  decltype(&curl_easy_cleanup) close = load<decltype(curl_easy_cleanup)>("curl_easy_cleanup");
  decltype(&curl_easy_setopt) set = load<decltype(curl_easy_setopt)>("curl_easy_setopt");
  decltype(&curl_easy_getinfo) get = load<decltype(curl_easy_getinfo)>("curl_easy_getinfo");
  decltype(&curl_easy_perform) perform = load<decltype(curl_easy_perform)>("curl_easy_perform");
  decltype(&curl_easy_strerror) describe = load<decltype(curl_easy_strerror)>("curl_easy_strerror");
  decltype(&curl_slist_append) append = load<decltype(curl_slist_append)>("curl_slist_append");
  decltype(&curl_slist_free_all) freeList = load<decltype(curl_slist_free_all)>("curl_slist_free_all");
};

size_t keepBody(char* data, size_t /*one*/, size_t size, void* response) {
  static_cast<Response*>(response)->body.append(data, size);
  return size;
}

size_t keepHeader(char* data, size_t /*one*/, size_t size, void* response) {
  const auto [name, value] = llvm::StringRef(data, size).split(':');
  static_cast<Response*>(response)->headers[name.lower()] = value.trim().str();
  return size;
}

} // namespace

std::string Response::header(const std::string& name) const {
  const auto found = headers.find(name);
  return found == headers.end() ? "" : found->second;
}

Response exchange(const Request& request) {
  constexpr long connectSeconds = 15;
  constexpr long totalSeconds = 60;
  static const Curl curl;
  // A handle for each request: on a reused connection that drops, libcurl would silently send a POST again.
  const std::unique_ptr<CURL, decltype(curl.close)> owner(curl.open(), curl.close);
  CURL* const handle = owner.get();
  std::unique_ptr<curl_slist, decltype(curl.freeList)> headers(nullptr, curl.freeList);
  for (const std::string& header : request.headers)
    headers.reset(curl.append(headers.release(), header.c_str()));

  Response response;
  std::array<char, CURL_ERROR_SIZE> reason{};
  curl.set(handle, CURLOPT_URL, request.url.c_str());
  curl.set(handle, CURLOPT_CUSTOMREQUEST, request.method.c_str());
  curl.set(handle, CURLOPT_HTTPHEADER, headers.get());
  curl.set(handle, CURLOPT_USERAGENT, "durable-tidy/" DURABLE_VERSION);
  curl.set(handle, CURLOPT_ACCEPT_ENCODING, "");
  curl.set(handle, CURLOPT_CONNECTTIMEOUT, connectSeconds);
  curl.set(handle, CURLOPT_TIMEOUT, totalSeconds);
  curl.set(handle, CURLOPT_ERRORBUFFER, reason.data());
  curl.set(handle, CURLOPT_WRITEFUNCTION, keepBody);
  curl.set(handle, CURLOPT_WRITEDATA, &response);
  curl.set(handle, CURLOPT_HEADERFUNCTION, keepHeader);
  curl.set(handle, CURLOPT_HEADERDATA, &response);
  if (!request.body.empty())
    curl.set(handle, CURLOPT_POSTFIELDS, request.body.c_str());

  if (const CURLcode code = curl.perform(handle); code != CURLE_OK)
    return {.body = reason[0] != '\0' ? reason.data() : curl.describe(code)};
  const char* redirect = nullptr;
  curl.get(handle, CURLINFO_RESPONSE_CODE, &response.status);
  curl.get(handle, CURLINFO_REDIRECT_URL, &redirect);
  response.redirect = redirect ? redirect : "";
  return response;
}

} // namespace durable::http
