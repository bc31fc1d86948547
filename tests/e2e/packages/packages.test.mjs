// One process runs them all, so that the tarballs are packed once.
import "./tarballs.mjs";
import "./managers.mjs";
import "./releases.mjs";
import "./git_urls.mjs";
