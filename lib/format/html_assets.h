/* The files in lib/format/html as text, which embed.sh makes into C at build time. */
#ifndef ST_FORMAT_HTML_ASSETS_H
#define ST_FORMAT_HTML_ASSETS_H

extern const unsigned char st_html_style[], st_html_script[];

#endif
