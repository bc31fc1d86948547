#pragma once

#include "tools/lib/http/api.h"
#include "tools/usage/cloudflare/access.h"
#include "tools/usage/snapshot.h"

/// The lists of Cloudflare's REST API. One that may be cut throws `http::ApiError`, as does any failure.
namespace durable::usage {

struct NamespaceList {
  /// Without figures.
  std::vector<Namespace> namespaces;
  bool hasKeyValue = false;
};

NamespaceList listNamespaces(http::Api& api, const Access& access, const http::Log& log);
std::vector<Script> listScripts(http::Api& api, const Access& access, const http::Log& log);

} // namespace durable::usage
