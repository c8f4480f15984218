#include "drivers/linux/kernel_files.h"

#include <cerrno>
#include <charconv>
#include <fstream>
#include <set>
#include <system_error>
#include <utility>

#include <fcntl.h>
#include <unistd.h>

#include "hal/device.h"

namespace handgate::board {

namespace fs = std::filesystem;

Descriptor::Descriptor(const fs::path& file, int flags) : number_(::open(file.c_str(), flags | O_CLOEXEC)) {}

Descriptor::~Descriptor() {
    if (number_ >= 0) {
        close(number_);
    }
}

Descriptor::Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}

Descriptor& Descriptor::operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
}

void throwFault(std::string_view action, const fs::path& file) {
    const std::string reason = std::generic_category().message(errno);
    throw hal::DeviceFault("cannot " + std::string(action) + " " + file.string() + ": " + reason);
}

std::optional<std::string> readAttribute(const fs::path& file) {
    std::ifstream stream(file);
    std::string line;
    return std::getline(stream, line) ? std::optional(line) : std::nullopt;
}

std::optional<long long> readNumber(const fs::path& file) {
    const std::string text = readAttribute(file).value_or("");
    long long value = 0;
    const bool parsed = std::from_chars(text.data(), text.data() + text.size(), value).ec == std::errc();
    return parsed ? std::optional(value) : std::nullopt;
}

void writeNumber(const fs::path& file, long long value) {
    const std::string text = std::to_string(value) + "\n";
    const Descriptor attribute(file, O_WRONLY | O_TRUNC);
    if (!attribute || write(attribute.get(), text.data(), text.size()) != std::ssize(text)) {
        throwFault("write", file);
    }
}

std::optional<std::string> findByName(const fs::path& deviceClass, std::string_view prefix,
                                      std::string_view nameFile, std::string_view name) {
    std::set<std::string> found;
    std::error_code error;
    for (fs::directory_iterator entry(deviceClass, error), end; entry != end; entry.increment(error)) {
        const std::string node = entry->path().filename();
        const std::optional<std::string> itsName = readAttribute(entry->path() / nameFile);
        if (node.starts_with(prefix) && itsName && (name.empty() || *itsName == name)) {
            found.insert(node);
        }
    }
    return found.empty() ? std::nullopt : std::optional(*found.begin());
}

std::optional<fs::path> findInput(const fs::path& root, std::string_view name) {
    const std::optional<std::string> node =
        findByName(root / "sys/class/input", "event", "device/name", name);
    return node ? std::optional(root / "dev/input" / *node) : std::nullopt;
}

}  // namespace handgate::board
