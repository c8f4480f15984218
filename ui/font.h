#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <unordered_map>

#include "ui/canvas.h"

struct FT_FaceRec_;

namespace handgate::ui {

struct FreeTypeCloser {
    void operator()(FT_LibraryRec_* library) const;
    void operator()(FT_FaceRec_* face) const;
};

/// It must outlive the fonts that were opened with it.
using FreeType = std::unique_ptr<FT_LibraryRec_, FreeTypeCloser>;
FreeType openFreeType();

/// One face at any size, with a cache of the glyphs that it has drawn.
class Font {
public:
    /// Throws std::invalid_argument if the file is not a scalable font.
    Font(FT_LibraryRec_* freeType, const std::filesystem::path& file);

    /// How far the pen moves from `character` to `next`, kerning included, as a fraction of the size.
    float advance(char32_t character, char32_t next);
    /// Sizes and places are in pixels. A character that the font lacks is drawn as an empty box.
    void draw(Canvas& canvas, char32_t character, int size, float penX, int baseline, Colour colour);

private:
    struct Metrics {
        unsigned index = 0;
        long advance = 0;  ///< In the font's own units.
    };
    struct Glyph {
        Mask mask;
        int left = 0;
        int top = 0;
    };

    Metrics metrics(char32_t character);
    Glyph rasterise(unsigned index, int size, int phase);

    std::unique_ptr<FT_FaceRec_, FreeTypeCloser> face_;
    int faceSize_ = 0;
    std::unordered_map<char32_t, Metrics> metrics_;
    std::unordered_map<std::uint64_t, Glyph> glyphs_;
    std::size_t cachedBytes_ = 0;
};

}  // namespace handgate::ui
