<emails><email><OPFMessageCopySubject>A &amp; B</OPFMessageCopySubject><OPFMessageCopyHTMLBody><![CDATA[<p>Hi]]></OPFMessageCopyHTMLBody>
<OPFMessageCopySentTime>2020-03-10T09:00:00</OPFMessageCopySentTime><OPFMessageCopyMessageID>m@x</OPFMessageCopyMessageID>
<OPFMessageCopyToAddresses><emailAddress OPFContactEmailAddressAddress="bo@x" OPFContactEmailAddressName="Bo"/></OPFMessageCopyToAddresses>
<OPFMessageCopyAttachmentList><messageAttachment OPFAttachmentURL="1"/></OPFMessageCopyAttachmentList></email>
<contact><OPFContactCopyDisplayName>Cy</OPFContactCopyDisplayName></contact><w:body><w:altChunk/></w:body></emails>
