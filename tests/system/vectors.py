"""Ways for a mail to load URL or to run RUN. Each is markup, with the further parts that it needs."""

from conftest import PNG

SHOWN = '<img id="picture" src="cid:picture"><p id="styled" style="color:rgb(1,2,3)">text</p>'
BOX = '<p id="v" class="v">x</p>'
SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9" onload="RUN"><image href="URL"/></svg>'


def css(text):
    return f"<style>{text}</style>{BOX}"


MARKUP = {
    "img": '<img src="URL">',
    "img-unquoted-upper-case": "<IMG/SRC=URL>",
    "img-references": '<img src="&#104;t&#x9;tp:REST">',
    "img-backslashes": '<img src="http:\\\\HOST\\PATH">',
    "img-twice": '<img src="URL" src="cid:picture">',
    "image-element": '<image src="URL">',
    "srcset": '<img srcset="URL 1x">',
    "srcset-after-a-part": '<img srcset="cid:picture 9x,URL 1x">',
    "picture-source": '<picture><source srcset="URL"><img></picture>',
    "input-image": '<input type="image" src="URL">',
    "body-background": '<body background="URL">',
    "table-background": '<table background="URL"><tr><td>x</table>',
    "cell-background": '<table><tr><td background="URL">x</table>',
    "video-poster": '<video poster="URL"></video>',
    "video": '<video src="URL" autoplay></video>',
    "audio-source": '<audio autoplay><source src="URL"></audio>',
    "object": '<object data="URL"></object>',
    "embed": '<embed src="URL">',
    "iframe": '<iframe src="URL"></iframe>',
    "srcdoc": "<iframe srcdoc=\"<img src='URL'>\"></iframe>",
    "data-frame": "<iframe src=\"data:text/html,<img src='URL'>\"></iframe>",
    "link-stylesheet": '<link rel="stylesheet" href="URL">',
    "link-preload": '<link rel="preload" as="image" href="URL">',
    "link-imagesrcset": '<link rel="preload" as="image" imagesrcset="URL">',
    "link-prefetch": '<link rel="prefetch" href="URL">',
    "base": '<base href="URL"><img src="">  <img src="?relative">',
    "refresh": '<meta http-equiv="refresh" content="0;url=URL">',
    "svg-image": '<svg><image href="URL" width="9" height="9"/></svg>',
    "svg-xlink": '<svg><image xlink:href="URL" width="9" height="9"/></svg>',
    "svg-fe-image": '<svg><filter id="f"><feImage href="URL"/></filter><rect width="9" height="9" filter="url(#f)"/>',
    "svg-cursor": '<svg><rect width="9" height="9" cursor="url(URL),auto"/></svg>',
    "svg-mask": '<svg><rect width="9" height="9" mask="url(URL)"/></svg>',
    "svg-set": '<svg><image width="9" height="9"><set attributeName="href" to="URL"/></image></svg>',
    "svg-style": f"<svg><style>#v{{background:url(URL)}}</style></svg>{BOX}",
    "svg-style-markup": '<svg><style><img src="URL"></style></svg>',
    "svg-foreign-object": '<svg><foreignObject><img src="URL"></foreignObject></svg>',
    "math-style-mutation": '<math><mtext><table><mglyph><style><!--</style><img src="URL">',
    "noscript-mutation": '<noscript><p title="</noscript><img src=URL>"></noscript>',
    "comment-end": '<!-- --!><img src="URL">',
    "shadow-root": '<div><template shadowrootmode="open"><img src="URL"></template></div>',
    "style-attribute": '<p style="background:url(URL)">x</p>',
    "style-attribute-references": '<p style="background:&#117;rl&lpar;&quot;URL&quot;)">x</p>',
    "css-url": css("#v{background:url(URL)}"),
    "css-escaped-function": css("#v{background:\\75 r\\6c('URL')}"),
    "css-escaped-url": css("#v{background:url(\\68 ttp:REST)}"),
    "css-unclosed": f"{BOX}<style>#v{{background:url(URL</style>",
    "css-import": css("@import 'URL';"),
    "css-escaped-import": css("@\\69mport url(URL);"),
    "css-font": css("@font-face{font-family:f;src:url(URL)}#v{font-family:f}"),
    "css-image-set": css("#v{background:image-set('URL' 1x)}"),
    "css-webkit-image-set": css("#v{background:-webkit-image-set(url(URL) 1x)}"),
    "css-cross-fade": css("#v{background:-webkit-cross-fade(url(URL),url(URL),50%)}"),
    "css-custom-property": css(":root{--a:url(URL)}#v{background:var(--a)}"),
    "css-custom-string": css("#v{--a:'URL';background:image-set(var(--a) 1x)}"),
    "css-var-fallback": css("#v{background:var(--none,url(URL))}"),
    "css-registered-property": css(
        "@property --a{syntax:'*';inherits:false;initial-value:url(URL)}#v{background:var(--a)}"
    ),
    "css-content": css("#v::before{content:url(URL)}"),
    "css-list-style": css("#v{display:list-item;list-style-image:url(URL)}"),
    "css-border-image": css("#v{border:9px solid;border-image:url(URL) 9}"),
    "css-cursor": css("#v{cursor:url(URL),auto}"),
    "css-mask": css("#v{mask-image:url(URL)}"),
    "css-keyframes": css("@keyframes k{from,to{background:url(URL)}}#v{animation:k 9s}"),
    "css-nesting": css("body{& #v{background:url(URL)}}"),
    "css-media": css("@media all{@supports (color:red){#v{background:url(URL)}}}"),
    "css-too-deep-to-scan": css("@media all{" * 90 + "#v{background:url(URL)}" + "}" * 90),
    "script": "<script>RUN</script>",
    "script-source": '<script src="URL"></script>',
    "svg-script": "<svg><script>RUN</script></svg>",
    "onerror": '<img src="cid:gone" onerror="RUN">',
    "onload": '<body onload="RUN">',
    "onfocus": '<input autofocus onfocus="RUN">',
    "ontoggle": '<details open ontoggle="RUN"></details>',
    "onanimationstart": '<style>@keyframes k{}</style><p style="animation:k 1s" onanimationstart="RUN">x</p>',
    "javascript-frame": '<iframe src="javascript:RUN"></iframe>',
    "javascript-link": '<a title="click" href=" jav&#9;ascript:RUN">x</a>',
    "svg-javascript-link": '<svg><a title="click" xlink:href="javascript:RUN"><text y="20">x</text></a></svg>',
    "ping": '<a title="click" href="#" ping="URL">x</a>',
    "form": '<form action="URL"><button title="click">x</button></form>',
}

VECTORS = {name: (markup, None) for name, markup in MARKUP.items()} | {
    "html-part-in-a-frame": ('<iframe src="cid:part"></iframe>', ("text/html", '<img src="URL">')),
    "svg-part-in-an-object": ('<object data="cid:part"></object>', ("image/svg+xml", SVG)),
    "stylesheet-part": (f'<link rel="stylesheet" href="cid:part">{BOX}', ("text/css", "#v{background:url(URL)}")),
    "script-part": ('<script src="cid:part"></script>', ("text/javascript", "RUN")),
}


def mail(markup, part=None):
    extra = f"--b\nContent-Type: {part[0]}\nContent-ID: <part>\n\n{part[1]}\n" if part else ""
    return (
        f"To: a@example.org\nContent-Type: multipart/related; boundary=b\n\n--b\nContent-Type: text/html\n\n{markup}\n"
        f"--b\nContent-Type: image/png\nContent-ID: <picture>\nContent-Transfer-Encoding: base64\n\n{PNG}\n"
        f"{extra}--b--\n"
    )


def aimed(text, name, tracker):
    url = f"{tracker.url}/{name}"
    text = text.replace("RUN", "void fetch('URL')").replace("URL", url).replace("REST", url.removeprefix("http:"))
    return text.replace("HOST", tracker.url.removeprefix("http://")).replace("PATH", name)


def mail_with(name, tracker):
    """A mail that shows a picture and a styled line, and then tries one way."""
    markup, part = VECTORS[name]
    return aimed(mail(SHOWN + markup, part), name, tracker).encode()
