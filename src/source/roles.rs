//! The names that mail programs and servers give to the trash, the junk and the drafts, in their languages.

use super::flags::Flag;
use crate::base::codec::nfc;

const TRASH: &str = "trash|deleted items|deleted messages|deleted mail|papierkorb|gelöschte elemente|gelöschte objekte|\
    gelöschte nachrichten|corbeille|éléments supprimés|messages supprimés|papelera|elementos eliminados|cestino|posta eliminata|\
    elementi eliminati|lixeira|lixo|reciclagem|itens excluídos|itens eliminados|prullenbak|prullenmand|verwijderde items|\
    papperskorg|papperskorgen|borttaget|borttagna objekt|papirkurv|slettet post|slettede elementer|roskakori|poistetut|kosz|\
    elementy usunięte|koš|kôš|odstraněná pošta|odstránené položky|kuka|lomtár|törölt elemek|coș de gunoi|elemente șterse|\
    çöp kutusu|çöp|silinmiş öğeler|корзина|удаленные|удалённые|кошик|видалені|кошче|изтрити|κάδος απορριμμάτων|διαγραμμένα|\
    smeće|izbrisane stavke|paperera|אשפה|פריטים שנמחקו|المهملات|العناصر المحذوفة|ゴミ箱|ごみ箱|削除済みアイテム|휴지통|지운 편지함|\
    已删除邮件|已删除|废纸篓|回收站|垃圾桶|刪除的郵件|ถังขยะ|thùng rác|sampah";
const JUNK: &str = "junk|spam|junk e-mail|junk email|junk mail|junk-e-mail|bulk mail|spamverdacht|courrier indésirable|\
    indésirables|pourriel|correo no deseado|no deseado|posta indesiderata|indesiderata|lixo eletrônico|lixo eletrónico|\
    e-mail de lixo|ongewenste e-mail|ongewenst|skräppost|uønsket mail|uønsket post|søppelpost|roskaposti|wiadomości-śmieci|\
    nevyžádaná pošta|levélszemét|önemsiz e-posta|gereksiz|спам|нежелательная почта|ανεπιθύμητη αλληλογραφία|דואר זבל|\
    迷惑メール|스팸함|정크 메일|垃圾邮件|垃圾郵件";
const DRAFTS: &str = "drafts|draft|entwürfe|brouillons|borradores|bozze|rascunhos|concepten|utkast|kladder|kladd|luonnokset|\
    wersje robocze|kopie robocze|szkice|koncepty|piszkozatok|ciorne|taslaklar|черновики|чернетки|πρόχειρα|טיוטות|المسودات|\
    下書き|임시 보관함|임시보관함|草稿|草稿箱";

/// What a message is for being in a folder, or having a label, of this name.
pub(crate) fn flag_of(name: &str) -> Option<Flag> {
    let name = nfc(name).to_lowercase();
    let roles = [(TRASH, Flag::Deleted), (JUNK, Flag::Junk), (DRAFTS, Flag::Draft)];
    roles.into_iter().find(|(names, _)| names.split('|').any(|known| known == name)).map(|(_, flag)| flag)
}
