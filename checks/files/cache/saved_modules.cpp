#include "checks/files/cache/saved_modules.h"

#include <llvm/ADT/DenseMap.h>
#include <variant>

namespace durable::cache {
namespace {

/// Writes a module or reads one, by the same steps. Each of its parts is numbered where it is first met, and
/// its fields follow later, so no depth of the graph becomes depth of the stack. Writing changes nothing.
template <typename Archive>
class ModuleTransfer {
public:
  ModuleTransfer(Archive& archive, ir::Module& module)
      : archive_(archive), module_(module), source_(module.file->text()) {
    if constexpr (!reads)
      numbers_.reserve(source_.size() / 8);
  }

  void run() {
    auto& [file, body, slots, variables, exports, starExports, classes, functions, assigned, comments,
           problems, arena] = module_;
    all(body, slots, variables, starExports, classes, functions, comments, problems);
    container<std::pair<std::string_view, ir::Export>>(exports);
    container<std::string_view>(assigned);
    while (!waiting_.empty()) {
      const Part part = waiting_.back();
      waiting_.pop_back();
      std::visit([this](auto* it) { this->one(*it); }, part);
    }
  }

private:
  static constexpr bool reads = std::is_same_v<Archive, Reader>;
  using Part = std::variant<ir::Node*, ir::Variable*, ir::Function*, ir::Class*>;

  template <typename... Values>
  void all(Values&... values) {
    (one(values), ...);
  }

  template <Whole T>
  void one(T& value) {
    archive_(value);
  }

  /// Most offsets are near the one before.
  void offset(uint32_t& value) {
    uint32_t step = std::rotl(value - lastOffset_, 1);
    step ^= (step & 1) != 0 ? ~1U : 0;
    archive_(step);
    step ^= (step & 1) != 0 ? ~1U : 0;
    value = lastOffset_ += std::rotr(step, 1);
  }

  void one(Span& span) {
    uint32_t length = span.end - span.begin;
    offset(span.begin);
    archive_(length);
    span.end = span.begin + length;
  }

  /// Text that lies in the source stays there, since its address tells where it was written.
  void one(std::string_view& text) {
    enum Home : uint8_t { Nowhere, InSource, Apart };
    const std::less_equal<const char*> isUpTo;
    const bool isInSource = isUpTo(source_.data(), text.data()) &&
                            isUpTo(text.data() + text.size(), source_.data() + source_.size());
    Home home = !text.data() ? Nowhere : isInSource ? InSource : Apart;
    archive_(home);
    if (home == InSource) {
      auto begin = static_cast<uint32_t>(reads ? 0 : text.data() - source_.data());
      size_t size = text.size();
      offset(begin);
      archive_(size);
      if (begin > source_.size())
        throw Unusable();
      text = source_.substr(begin, size);
    } else if (home == Apart) {
      archive_(text);
      if constexpr (reads)
        text = text.empty() ? "" : module_.arena.keep(text);
    }
  }

  /// 0 is null, 1 is a part that is new, and the rest count back to an earlier one.
  template <typename T>
  void one(T*& pointer) {
    using Own = std::remove_const_t<T>;
    if constexpr (reads) {
      const auto code = archive_.template take<size_t>();
      if (code == 1)
        waiting_.push_back(parts_.emplace_back(module_.arena.template array<Own>(1).data()));
      Own* const* part = code > 0 && code - 1 <= parts_.size()
                             ? std::get_if<Own*>(&parts_[parts_.size() - std::max<size_t>(code - 1, 1)])
                             : nullptr;
      if (code > 0 && !part)
        throw Unusable();
      pointer = part ? *part : nullptr;
    } else if (!pointer) {
      archive_(0);
    } else {
      const auto [entry, isNew] = numbers_.try_emplace(pointer, numbers_.size());
      if (isNew)
        waiting_.emplace_back(const_cast<Own*>(pointer));
      archive_(isNew ? 1 : numbers_.size() - entry->second + 1);
    }
  }

  size_t count(size_t written) {
    if constexpr (reads)
      return archive_.takeCount();
    archive_(written);
    return written;
  }

  template <typename T>
  void one(std::span<const T>& items) {
    const size_t size = count(items.size());
    if constexpr (reads)
      items = module_.arena.template array<T>(size);
    for (const T& item : items)
      one(const_cast<T&>(item));
  }

  template <typename T>
  void one(std::vector<T>& items) {
    items.resize(count(items.size()));
    for (T& item : items)
      one(item);
  }

  template <typename Item, typename Container>
  void container(Container& items) {
    std::vector<Item> listed(items.begin(), items.end());
    one(listed);
    if constexpr (reads)
      items.insert(listed.begin(), listed.end());
  }

  void one(ir::Node& node) {
    // A union cannot be taken apart, so the size tells of a new field.
    static_assert(sizeof node == 2 * sizeof(Span) + sizeof(std::string_view) +
                                     sizeof(std::span<const ir::Node*>) + sizeof(double));
    all(node.kind, node.span, node.text, node.operands);
    if (node.kind == ir::Kind::Name)
      one(node.variable);
    else if (node.kind == ir::Kind::Function)
      one(node.function);
    else if (node.kind == ir::Kind::Class)
      one(node.definition);
    else if (node.kind == ir::Kind::Number || node.kind == ir::Kind::Boolean)
      archive_(node.number);
    else if (std::bit_cast<uint64_t>(node.number) != 0)
      throw Unusable();
  }

  // These take each struct apart whole, so a field that is added does not compile until it is listed.
  void one(ir::Variable& it) {
    auto& [name, owner, slot, definition, importedFrom, importedName, uses, lastRead, reassigned] = it;
    all(name, owner, slot, definition, importedFrom, importedName, uses, lastRead, reassigned);
  }
  void one(ir::Function& it) {
    auto& [name, span, nameSpan, outer, parameters, body, slots, isAsync, isArrow, isGetter, isSetter] = it;
    all(name, span, nameSpan, outer, parameters, body, slots, isAsync, isArrow, isGetter, isSetter);
  }
  void one(ir::Member& it) {
    auto& [name, nameSpan, function, visibility, isField, isStatic, isDecorated] = it;
    all(name, nameSpan, function, visibility, isField, isStatic, isDecorated);
  }
  void one(ir::FieldWrite& it) {
    auto& [field, method, replaces, inConstructor, mayBeObject] = it;
    all(field, method, replaces, inConstructor, mayBeObject);
  }
  void one(ir::Class& it) {
    auto& [name, span, nameSpan, base, constructor, members, writes, damaged, isAbstract, isDecorated] = it;
    all(name, span, nameSpan, base, constructor, members, writes, damaged, isAbstract, isDecorated);
  }
  void one(std::pair<std::string_view, ir::Export>& it) {
    auto& [value, from, importedName, span] = it.second;
    all(it.first, value, from, importedName, span);
  }
  void one(Problem& it) {
    auto& [span, message] = it;
    archive_(span, message);
  }

  Archive& archive_;
  ir::Module& module_;
  std::string_view source_;
  uint32_t lastOffset_ = 0;
  std::vector<Part> waiting_;
  /// For reading, and for writing.
  std::vector<Part> parts_;
  llvm::DenseMap<const void*, uint32_t> numbers_;
};

} // namespace

std::unique_ptr<ir::Module> lowered(Store& store, const std::shared_ptr<const SourceFile>& file) {
  const Digest key = digestOf("module", digestOfFile(*file));
  std::unique_ptr<ir::Module> module;
  const auto read = [&](std::string_view bytes) {
    module = std::make_unique<ir::Module>();
    module->file = file;
    Reader reader{bytes};
    ModuleTransfer(reader, *module).run();
    return true;
  };
  if (store.find(key, read))
    return module;
  module = ir::lower(file);
  try {
    Writer writer;
    ModuleTransfer(writer, *module).run();
    store.add(key, std::move(writer.bytes));
  } catch (const Unusable&) {
    return module;
  }
  return module;
}

} // namespace durable::cache
