#include "ui/font.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include <freetype/freetype.h>
#include <freetype/ftadvanc.h>
#include <freetype/ftoutln.h>

namespace handgate::ui {
namespace {

/// Small letters are spaced evenly only if they can start between pixels. Large ones do without.
constexpr int phasesPerPixel = 3;
constexpr int largestPhasedSize = 22;
/// Several times what the whole wording needs. Only a long run of different names fills it.
constexpr std::size_t cacheBytes = 2U << 20;

}  // namespace

void FreeTypeCloser::operator()(FT_Library library) const {
    FT_Done_FreeType(library);
}

void FreeTypeCloser::operator()(FT_Face face) const {
    FT_Done_Face(face);
}

FreeType openFreeType() {
    FT_Library library = nullptr;
    if (FT_Init_FreeType(&library) != 0) {
        throw std::runtime_error("FreeType cannot start");
    }
    return FreeType(library);
}

Font::Font(FT_Library freeType, const std::filesystem::path& file) {
    FT_Face face = nullptr;
    FT_New_Face(freeType, file.c_str(), 0, &face);
    face_.reset(face);
    if (face == nullptr || !FT_IS_SCALABLE(face)) {
        throw std::invalid_argument(file.string() + " cannot be read as a scalable font");
    }
}

Font::Metrics Font::metrics(char32_t character) {
    const auto [place, isNew] = metrics_.try_emplace(character);
    if (isNew) {
        place->second.index = FT_Get_Char_Index(face_.get(), character);
        FT_Get_Advance(face_.get(), place->second.index, FT_LOAD_NO_SCALE, &place->second.advance);
    }
    return place->second;
}

float Font::advance(char32_t character, char32_t next) {
    const Metrics own = metrics(character);
    FT_Vector kerning{};
    FT_Get_Kerning(face_.get(), own.index, metrics(next).index, FT_KERNING_UNSCALED, &kerning);
    return static_cast<float>(own.advance + kerning.x) / face_->units_per_EM;
}

Font::Glyph Font::rasterise(unsigned index, int size, int phase) {
    if (size != faceSize_) {
        FT_Set_Pixel_Sizes(face_.get(), 0, size);
        faceSize_ = size;
    }
    // Light hinting sharpens the horizontal strokes and leaves widths alone, so measuring needs no size.
    FT_GlyphSlot slot = face_->glyph;
    if (FT_Load_Glyph(face_.get(), index, FT_LOAD_TARGET_LIGHT | FT_LOAD_NO_BITMAP) != 0) {
        return {};
    }
    FT_Outline_Translate(&slot->outline, 64 * phase / phasesPerPixel, 0);
    if (FT_Render_Glyph(slot, FT_RENDER_MODE_LIGHT) != 0) {
        return {};
    }

    const FT_Bitmap& bitmap = slot->bitmap;
    Glyph glyph{
        {static_cast<int>(bitmap.width), static_cast<int>(bitmap.rows)}, slot->bitmap_left, slot->bitmap_top};
    for (std::ptrdiff_t y = 0; y < glyph.mask.height; ++y) {
        const std::uint8_t* row = bitmap.buffer + y * bitmap.pitch;
        glyph.mask.coverage.insert(glyph.mask.coverage.end(), row, row + bitmap.width);
    }
    return glyph;
}

void Font::draw(Canvas& canvas, char32_t character, int size, float penX, int baseline, Colour colour) {
    const int phases = size <= largestPhasedSize ? phasesPerPixel : 1;
    const int steps = static_cast<int>(std::lround(std::max(penX, 0.0F) * phases));
    const int phase = steps % phases;
    const unsigned index = metrics(character).index;

    if (cachedBytes_ > cacheBytes) {
        glyphs_.clear();
        cachedBytes_ = 0;
    }
    const auto [place, isNew] =
        glyphs_.try_emplace(std::uint64_t{index} << 32 | (size * phasesPerPixel + phase));
    Glyph& glyph = place->second;
    if (isNew) {
        glyph = rasterise(index, size, phase);
        cachedBytes_ += sizeof(glyph) + glyph.mask.coverage.size();
    }
    canvas.stamp(glyph.mask, steps / phases + glyph.left, baseline - glyph.top, colour);
}

}  // namespace handgate::ui
